import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { counted, percent } from "../format";
import { cellOf, groupsOf, layOut, type MapNode, nodeAfter, nodeAt, positionOf } from "./layout";
import { type Palette, paint } from "./paint";

const MAX_HEIGHT = 620;

export interface GridProps {
  nodes: MapNode[];
  /** How many pods the highlighted deployment has on each node. */
  picked?: Map<string, number>;
  onOpen?: (node: MapNode) => void;
}

function describe(node: MapNode, picked?: Map<string, number>): string {
  const own = picked?.get(node.name);
  const states = [node.status, node.scheduling !== "open" && node.scheduling, node.trouble].filter(Boolean).join(", ");
  return `${node.name}: ${states}; ${percent(node.utilisation)} utilised; ${counted(node.pods, "pod")}${own ? `, ${own} picked out` : ""}`;
}

/** The nodes on one canvas, with a cursor that the pointer or the keys move. */
export function NodeGrid({ nodes, picked, onOpen, label, palette }: GridProps & { label: string; palette: Palette }) {
  const view = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const [width, setWidth] = useState(0);
  const [top, setTop] = useState(0);
  const [cursor, setCursor] = useState("");
  const grouped = useMemo(() => groupsOf(nodes, label), [nodes, label]);
  const layout = useMemo(() => layOut(grouped, width), [grouped, width]);
  const height = Math.min(layout.height, MAX_HEIGHT);
  const spot = useMemo(() => positionOf(layout, cursor), [layout, cursor]);

  useEffect(() => {
    const observer = new ResizeObserver(() => setWidth(view.current?.clientWidth ?? 0));
    if (view.current) observer.observe(view.current);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    if (canvas.current && width > 0) paint(canvas.current, width, { layout, palette, picked, top, height });
  }, [layout, palette, picked, top, width, height]);

  const under = ({ clientX, clientY }: MouseEvent) => {
    const box = view.current?.getBoundingClientRect();
    return box && nodeAt(layout, clientX - box.left, clientY - box.top + top);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Enter" && spot) return onOpen?.(spot.node);
    const next = positionOf(layout, nodeAfter(layout, spot, event.key)?.name ?? "");
    if (!next) return;
    event.preventDefault();
    setCursor(next.node.name);
    const { y, height: tall } = cellOf(layout, next.group, next.index);
    if (y < top || y + tall > top + height) view.current?.scrollTo(0, y - height / 2);
  };
  const ring = spot && cellOf(layout, spot.group, spot.index);
  return (
    <>
      <div
        ref={view}
        class={spot && onOpen ? "map opens" : "map"}
        style={{ height }}
        role="application"
        aria-label={`Map of ${counted(nodes.length, "node")}`}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the arrow keys.
        tabIndex={0}
        onScroll={(event) => setTop(event.currentTarget.scrollTop)}
        onMouseMove={(event) => setCursor(under(event)?.name ?? "")}
        onClick={(event) => {
          const node = under(event);
          if (node) onOpen?.(node);
        }}
        onKeyDown={onKeyDown}
      >
        <div style={{ height: layout.height }}>
          <canvas ref={canvas} style={{ width, height }} />
          {ring && <div class="ring" style={{ left: ring.x, top: ring.y, width: ring.width, height: ring.height }} />}
        </div>
      </div>
      <p class={spot ? "readout" : "readout hint"} aria-live="polite">
        {spot ? describe(spot.node, picked) : `Point at a node, or use the arrow keys${onOpen ? " and Enter" : ""}.`}
      </p>
    </>
  );
}
