import { byName } from "../format";

export interface MapNode {
  name: string;
  labels: Record<string, string>;
  status: string;
  scheduling: string;
  utilisation: number;
  pods: number;
  capacity?: { gpu?: number };
  reserved?: { gpu?: number };
  /** In a simulation, the machine's real fault, such as `off`, which the server may not know of yet. */
  trouble?: string;
}

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Group extends Box {
  title: string;
  nodes: MapNode[];
}

export interface Layout {
  groups: Group[];
  height: number;
  columns: number;
  /** The size of a node's cell, and the gap between cells. */
  cell: { width: number; height: number; gap: number };
}

export const PADDING = 8;
export const HEADING = 26;
const GROUP_GAP = 10;
const MIN_GROUP_WIDTH = 132;
/** A generous average, in the font of the map. */
const LETTER_WIDTH = 8;

export const labelOf = (node: MapNode, label: string): string | undefined =>
  Object.hasOwn(node.labels, label) ? node.labels[label] : undefined;

/** Groups nodes by a label's value, sorted by that value. Nodes without the label come last. */
export function groupsOf(nodes: MapNode[], label: string): [string, MapNode[]][] {
  const groups = new Map<string | undefined, MapNode[]>();
  for (const node of nodes) {
    const value = label ? labelOf(node, label) : "All nodes";
    if (!groups.get(value)?.push(node)) groups.set(value, [node]);
  }
  return [...groups]
    .sort(([a], [b]) => (a === undefined ? 1 : b === undefined ? -1 : byName(a, b)))
    .map(([value, members]) => [value ?? `No ${label}`, members.sort((a, b) => byName(a.name, b.name))]);
}

/** Wide enough for the longest name, beside a count of picked-out pods. */
function labelledWidth(nodes: MapNode[]): number {
  const longest = Math.max(...nodes.map((node) => node.name.length));
  return Math.max(116, Math.min(260, longest * LETTER_WIDTH + 36));
}

function cellFor(nodes: MapNode[]): Layout["cell"] {
  if (nodes.length <= 48) return { width: labelledWidth(nodes), height: 48, gap: 6 };
  if (nodes.length <= 400) return { width: 26, height: 26, gap: 3 };
  return nodes.length <= 2500 ? { width: 12, height: 12, gap: 2 } : { width: 6, height: 6, gap: 1 };
}

/** Lays the groups out in rows of equally wide boxes. The width is chosen from the size of the largest group. */
export function layOut(grouped: [string, MapNode[]][], width: number): Layout {
  const sizes = grouped.map(([, nodes]) => nodes.length);
  const cell = cellFor(grouped.flatMap(([, nodes]) => nodes));
  const across = cell.width + cell.gap;
  const down = cell.height + cell.gap;
  const largest = sizes.reduce((most, size) => Math.max(most, size), 1);
  const wanted = Math.max(MIN_GROUP_WIDTH, Math.ceil(Math.sqrt((largest * down * 2) / across)) * across + 2 * PADDING);
  const inRow = Math.max(1, Math.min(grouped.length, Math.floor((width + GROUP_GAP) / (wanted + GROUP_GAP))));
  const boxWidth = Math.floor((width + GROUP_GAP) / inRow) - GROUP_GAP;
  const columns = Math.max(1, Math.floor((boxWidth - 2 * PADDING + cell.gap) / across));

  const groups: Group[] = [];
  let y = 0;
  for (let first = 0; first < grouped.length; first += inRow) {
    const rows = Math.ceil(Math.max(...sizes.slice(first, first + inRow)) / columns);
    const height = HEADING + rows * down - cell.gap + PADDING;
    for (const [i, [title, nodes]] of grouped.slice(first, first + inRow).entries()) {
      groups.push({ title, nodes, x: i * (boxWidth + GROUP_GAP), y, width: boxWidth, height });
    }
    y += height + GROUP_GAP;
  }
  return { groups, height: Math.max(0, y - GROUP_GAP), columns, cell };
}

export function cellOf({ cell, columns }: Layout, group: Box, index: number): Box {
  return {
    x: group.x + PADDING + (index % columns) * (cell.width + cell.gap),
    y: group.y + HEADING + Math.floor(index / columns) * (cell.height + cell.gap),
    width: cell.width,
    height: cell.height,
  };
}

export function nodeAt({ groups, cell, columns }: Layout, x: number, y: number): MapNode | undefined {
  const group = groups.find((box) => x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height);
  if (!group) return undefined;
  const column = Math.floor((x - group.x - PADDING) / (cell.width + cell.gap));
  const row = Math.floor((y - group.y - HEADING) / (cell.height + cell.gap));
  return column >= 0 && column < columns ? group.nodes[row * columns + column] : undefined;
}

export interface NodePosition {
  node: MapNode;
  group: Group;
  index: number;
}

export function positionOf({ groups }: Layout, name: string): NodePosition | undefined {
  for (const group of groups) {
    const index = group.nodes.findIndex((node) => node.name === name);
    const node = group.nodes[index];
    if (node) return { node, group, index };
  }
  return undefined;
}

/** The node that a key press moves the cursor to. Past the edge of a group, it is the nearest end of the next group. */
export function nodeAfter(
  { groups, columns }: Layout,
  from: NodePosition | undefined,
  key: string,
): MapNode | undefined {
  const steps: Record<string, number> = {
    ArrowRight: 1,
    ArrowLeft: -1,
    ArrowDown: columns,
    ArrowUp: -columns,
    PageDown: Number.POSITIVE_INFINITY,
    PageUp: Number.NEGATIVE_INFINITY,
  };
  const step = steps[key];
  if (key === "End") return groups.at(-1)?.nodes.at(-1);
  if (key === "Home" || (step && !from)) return groups[0]?.nodes[0];
  if (!step || !from) return undefined;
  const next = groups[groups.indexOf(from.group) + Math.sign(step)];
  return from.group.nodes[from.index + step] ?? next?.nodes.at(step > 0 ? 0 : -1) ?? from.node;
}
