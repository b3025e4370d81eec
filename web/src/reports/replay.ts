import { sum } from "../format";
import type { MapNode } from "../map/layout";
import type { DeploymentState, Frame, NodeState, SimulationData } from "./data";

export interface Moment {
  nodes: MapNode[];
  /** How many pods the highlighted deployment has on each node. */
  picked?: Map<string, number>;
  deployments: DeploymentState[];
}

/** The cluster's state after the frame numbered `last`. */
export function momentOf(data: SimulationData, last: number, deployment: string): Moment {
  const states = new Map<number, NodeState>();
  const deployments = new Map<string, DeploymentState>();
  for (const frame of data.frames.slice(0, last + 1)) {
    for (const state of frame.nodes) states.set(state.index, state);
    for (const state of frame.deployments) deployments.set(state.name, state);
  }
  const nodes: MapNode[] = [];
  const picked = new Map<string, number>();
  for (const { index, machine, healthy, ...state } of states.values()) {
    const node = data.nodes[index];
    if (!node || machine === "removed") continue;
    nodes.push({
      ...node,
      ...state,
      pods: sum(healthy.map(([, pods]) => pods)),
      trouble: machine === "on" ? undefined : machine,
    });
    picked.set(node.name, healthy.find(([name]) => name === deployment)?.[1] ?? 0);
  }
  return { nodes, picked: deployment ? picked : undefined, deployments: [...deployments.values()] };
}

export interface Point {
  at: number;
  running: number;
  replicas: number;
}

/** A point for each frame. It counts one deployment, or all of them if `deployment` is empty. */
export function seriesOf(frames: Frame[], deployment: string): Point[] {
  const latest = new Map<string, DeploymentState>();
  let [running, replicas] = [0, 0];
  return frames.map(({ at, deployments }) => {
    for (const state of deployments.filter(({ name }) => !deployment || name === deployment)) {
      running += state.running - (latest.get(state.name)?.running ?? 0);
      replicas += state.replicas - (latest.get(state.name)?.replicas ?? 0);
      latest.set(state.name, state);
    }
    return { at, running, replicas };
  });
}
