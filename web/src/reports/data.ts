// The data that `berth place --html` and `berth simulate --html` embed in a report.

import type { MapNode } from "../map/layout";
import type { ClusterEvent, Explanation, Shortage, Spread } from "../views";

export interface PlacedDeployment {
  name: string;
  /** What each pod requests, in words. */
  asks: string;
  /** Each node's name, and its number of pods. */
  pods: [string, number][];
  spreads: Spread[];
  decisions: { replica: number; node: string; score: number; explanation: Explanation | null }[];
  pending: (Shortage & { count: number }) | null;
}

export interface PlaceData {
  kind: "place";
  stats: { nodes: number; placed: number; pending: number; placement_us: number; strategy: string };
  /** How much of each resource is taken, over the nodes that take pods. */
  resources: { name: string; share: number; amounts: string }[];
  /** The pending pods by their main cause, the largest first. */
  causes: { cause: string; pods: number; sentence: string }[];
  nodes: MapNode[];
  deployments: PlacedDeployment[];
}

export interface NodeState {
  index: number;
  status: string;
  scheduling: string;
  machine: "on" | "off" | "cut off" | "removed";
  utilisation: number;
  /** Each deployment's name, and its number of healthy pods here. */
  healthy: [string, number][];
}

export interface DeploymentState {
  name: string;
  running: number;
  replicas: number;
}

/** What changed since the frame before. */
export interface Frame {
  at: number;
  server: boolean;
  nodes: NodeState[];
  deployments: DeploymentState[];
}

export interface SimulationData {
  kind: "simulate";
  stats: { placements: number; moves: number; failed_expectations: number };
  nodes: Pick<MapNode, "name" | "labels">[];
  frames: Frame[];
  events: ClusterEvent[];
  events_left_out: number;
  deployments: { project: string; name: string; least_running: number; most_running: number; reason: string }[];
}

/** In seconds. */
export interface Waits {
  started: number;
  never_started: number;
  mean: number;
  p95: number;
  longest: number;
}

export interface StrategyRun {
  strategy: string;
  end: number;
  fairness: number;
  waits: Waits;
  projects: Record<string, Waits>;
  allocation: Record<string, { mean: number; over_time: number[] }>;
}

export interface ReplayData {
  kind: "replay";
  runs: StrategyRun[];
}
