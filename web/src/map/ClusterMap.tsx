import { useMemo } from "preact/hooks";
import { useSetting } from "../address";
import { Card, Choice, Empty } from "../components/basics";
import { byName } from "../format";
import { useStore } from "../store";
import { dark } from "../theme";
import type { MapNode } from "./layout";
import { type GridProps, NodeGrid } from "./NodeGrid";
import { paletteFor } from "./paint";

interface Props extends GridProps {
  deployments: string[];
  deployment: string;
  onPick: (deployment: string) => void;
  /** What it is coloured by at first. */
  usualColour?: "" | "GPUs";
}

/** All label names, and the one to group by at first: the first location label on which the nodes differ. */
function labelsOf(nodes: MapNode[]): { all: string[]; best: string } {
  const values = new Map<string, Set<string>>();
  for (const node of nodes) {
    for (const [key, value] of Object.entries(node.labels)) values.set(key, (values.get(key) ?? new Set()).add(value));
  }
  const differs = (key: string) => (values.get(key)?.size ?? 0) > 1;
  return { all: [...values.keys()].sort(byName), best: ["rack", "zone", "datacenter", "pool"].find(differs) ?? "" };
}

const byGpus = (node: MapNode): MapNode => ({
  ...node,
  utilisation: (node.reserved?.gpu ?? 0) / (node.capacity?.gpu || 1),
});

export function ClusterMap({ deployments, deployment, onPick, usualColour = "", ...grid }: Props) {
  const isDark = useStore(dark);
  const palette = useMemo(() => paletteFor(isDark), [isDark]);
  const labels = useMemo(() => labelsOf(grid.nodes), [grid.nodes]);
  const [chosen, setLabel] = useSetting("group", labels.best);
  const label = labels.all.includes(chosen) ? chosen : "";
  const hasGpus = grid.nodes.some((node) => node.capacity?.gpu);
  const [colour, colourBy] = useSetting("colour", usualColour);
  const colouredBy = hasGpus && colour === "GPUs" ? colour : "";
  const nodes = useMemo(() => (colouredBy ? grid.nodes.map(byGpus) : grid.nodes), [grid.nodes, colouredBy]);
  const swatch = (background: string) => <i key={background} style={{ background }} />;
  return (
    <Card
      title="Map"
      tools={
        <>
          <Choice label="Group by" value={label} options={labels.all} none="nothing" onChange={setLabel} />
          {hasGpus && (
            <Choice label="Colour by" value={colouredBy} options={["GPUs"]} none="CPU and memory" onChange={colourBy} />
          )}
          <Choice label="Pick out" value={deployment} options={deployments} none="nothing" onChange={onPick} />
        </>
      }
    >
      {grid.nodes.length > 0 ? (
        <NodeGrid {...grid} nodes={nodes} label={label} palette={palette} />
      ) : (
        <Empty>No nodes.</Empty>
      )}
      <ul class="legend">
        <li>
          0% <span>{palette.load.map(swatch)}</span> 100% utilised
        </li>
        <li>{swatch(palette.closed)} cordoned or off</li>
        <li>{swatch(palette.notReady)} not ready</li>
        <li>{swatch(palette.dead)} dead</li>
        {deployment && (
          <li>
            {swatch(palette.picked)} pods of {deployment}
          </li>
        )}
      </ul>
    </Card>
  );
}
