import { count, percent } from "../format";
import { type Box, cellOf, type Group, HEADING, type Layout, type MapNode, PADDING } from "./layout";

export interface Palette {
  /** Colours for utilisation, from empty to full. */
  load: string[];
  notReady: string;
  dead: string;
  closed: string;
  picked: string;
  box: string;
  text: string;
  faint: string;
}

export const paletteFor = (dark: boolean): Palette =>
  dark
    ? {
        load: ["#26364d", "#294a75", "#2c62a3", "#4d94e0", "#93c5f8"],
        notReady: "#e3a93a",
        dead: "#f0716b",
        closed: "#4b5361",
        picked: "#e879c9",
        box: "#12161d",
        text: "#e6e9ef",
        faint: "#98a2b3",
      }
    : {
        load: ["#d5e4f7", "#aecbf0", "#7fade5", "#2f6fc4", "#17427f"],
        notReady: "#f2b63c",
        dead: "#c9302a",
        closed: "#c3c8d0",
        picked: "#b81d8c",
        box: "#f5f7fa",
        text: "#1a2230",
        faint: "#5b6678",
      };

export interface Scene {
  layout: Layout;
  palette: Palette;
  /** How many pods the highlighted deployment has on each node. */
  picked?: Map<string, number>;
  /** The part of the layout that is in view. */
  top: number;
  height: number;
}

/** The node's most serious abnormal state, or the empty string if it is ready and open. */
export const stateOf = (node: MapNode): string =>
  node.status !== "Ready" ? node.status : (node.trouble ?? (node.scheduling !== "open" ? node.scheduling : ""));

function colourOf(node: MapNode, palette: Palette): string {
  if (node.status === "Dead") return palette.dead;
  if (node.status === "NotReady") return palette.notReady;
  if (stateOf(node)) return palette.closed;
  return palette.load[Math.min(4, Math.floor(node.utilisation * 5))] ?? palette.closed;
}

function textColourOn(colour: string): string {
  const channel = (at: number) => Number.parseInt(colour.slice(at, at + 2), 16);
  return 0.3 * channel(1) + 0.59 * channel(3) + 0.11 * channel(5) > 130 ? "#10151d" : "#ffffff";
}

/** Text that is too wide loses its middle, since names mostly differ at one end. */
function drawText(context: CanvasRenderingContext2D, text: string, x: number, y: number, room: number): void {
  let fitting = text;
  for (let kept = Math.min(40, text.length >> 1); kept > 0 && context.measureText(fitting).width > room; kept--) {
    fitting = `${text.slice(0, kept - 1)}…${text.slice(-kept)}`;
  }
  context.fillText(fitting, x, y);
}

function fill(context: CanvasRenderingContext2D, box: Box, colour: string, radius: number): void {
  context.fillStyle = colour;
  if (radius === 0) {
    context.fillRect(box.x, box.y, box.width, box.height);
    return;
  }
  context.beginPath();
  context.roundRect(box.x, box.y, box.width, box.height, radius);
  context.fill();
}

/** Shows a state without relying on colour: a cross for a lost node, and a diagonal line for any other state. */
function drawStateMark(context: CanvasRenderingContext2D, { x, y, width, height }: Box, cross: boolean): void {
  const inset = width / 4;
  context.beginPath();
  context.moveTo(x + inset, y + height - inset);
  context.lineTo(x + width - inset, y + inset);
  if (cross) {
    context.moveTo(x + inset, y + inset);
    context.lineTo(x + width - inset, y + height - inset);
  }
  context.stroke();
}

const shrunk = ({ x, y, width, height }: Box, by: number): Box => ({
  x: x + by,
  y: y + by,
  width: width - 2 * by,
  height: height - 2 * by,
});

/** A cell too small for a name. With picked-out pods it takes their colour, inside a rim of its state's if it has one. */
function paintSmallNode(context: CanvasRenderingContext2D, node: MapNode, box: Box, { palette, picked }: Scene): void {
  const pods = picked?.get(node.name) ?? 0;
  const state = stateOf(node);
  const colour = colourOf(node, palette);
  const radius = box.width > 20 ? 4 : 0;
  context.globalAlpha = picked && !state ? 0.7 : 1;
  fill(context, box, colour, radius);
  context.globalAlpha = 1;
  if (pods > 0) fill(context, state ? shrunk(box, Math.round(box.width / 6)) : box, palette.picked, radius);
  const ink = textColourOn(pods > 0 ? palette.picked : colour);
  if (state && box.width >= 10) {
    context.strokeStyle = ink;
    drawStateMark(context, box, node.status === "Dead" || node.trouble === "off");
  } else if (pods > 0 && box.width > 20) {
    context.fillStyle = ink;
    context.textAlign = "center";
    context.fillText(String(pods), box.x + box.width / 2, box.y + 17, box.width - 2);
    context.textAlign = "left";
  }
}

function paintLabelledNode(
  context: CanvasRenderingContext2D,
  node: MapNode,
  box: Box,
  { palette, picked }: Scene,
): void {
  const pods = picked?.get(node.name) ?? 0;
  const state = stateOf(node);
  const colour = colourOf(node, palette);
  fill(context, box, colour, 4);
  context.fillStyle = textColourOn(colour);
  drawText(context, node.name, box.x + 8, box.y + 19, box.width - (pods ? 36 : 14));
  context.font = "12px system-ui, sans-serif";
  drawText(
    context,
    state || `${percent(node.utilisation)} · ${node.pods} pod${node.pods === 1 ? "" : "s"}`,
    box.x + 8,
    box.y + 38,
    box.width - 14,
  );
  context.font = "600 12px system-ui, sans-serif";
  if (pods === 0) return;
  fill(context, { x: box.x + box.width - 26, y: box.y + 5, width: 21, height: 19 }, palette.picked, 9);
  context.fillStyle = textColourOn(palette.picked);
  context.textAlign = "center";
  context.fillText(String(pods), box.x + box.width - 15.5, box.y + 19, 18);
  context.textAlign = "left";
}

function paintGroup(context: CanvasRenderingContext2D, group: Group, scene: Scene): void {
  const { layout, palette, top, height } = scene;
  fill(context, group, palette.box, 6);
  const size = count(group.nodes.length);
  const sizeWidth = context.measureText(size).width;
  context.fillStyle = palette.faint;
  context.fillText(size, group.x + group.width - PADDING - sizeWidth, group.y + 18);
  context.fillStyle = palette.text;
  drawText(context, group.title, group.x + PADDING, group.y + 18, group.width - 3 * PADDING - sizeWidth);

  const rowAt = (y: number) => Math.floor((y - group.y - HEADING) / (layout.cell.height + layout.cell.gap));
  const first = Math.max(0, rowAt(top)) * layout.columns;
  const nodes = group.nodes.slice(first, Math.max(0, rowAt(top + height) + 1) * layout.columns);
  const paintNode = layout.cell.width > 100 ? paintLabelledNode : paintSmallNode;
  for (const [i, node] of nodes.entries()) paintNode(context, node, cellOf(layout, group, first + i), scene);
}

/** Paints only what is in view, so that the cost does not grow with the cluster. */
export function paint(canvas: HTMLCanvasElement, width: number, scene: Scene): void {
  canvas.width = width * devicePixelRatio;
  canvas.height = scene.height * devicePixelRatio;
  const context = canvas.getContext("2d");
  if (!context) return;
  context.scale(devicePixelRatio, devicePixelRatio);
  context.translate(0, -Math.round(scene.top));
  context.font = "600 12px system-ui, sans-serif";
  context.lineWidth = 1.5;
  for (const group of scene.layout.groups) {
    if (group.y < scene.top + scene.height && group.y + group.height > scene.top) paintGroup(context, group, scene);
  }
}
