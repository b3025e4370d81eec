// The types of the server's replies. `api/openapi.json` describes each in full.

export type Amounts = Record<string, number>;
export type Weights = Record<string, number>;

export interface Status {
  version: string;
  mode: "single" | "master";
  access: "admin" | "deploy" | "read";
  /** The project that the token is held to. */
  project?: string | null;
  strategy: string;
  deployments: number;
  nodes: Record<string, number>;
  nodes_taking_pods: number;
  pods: Record<string, number>;
}

export interface Node {
  name: string;
  role: "worker" | "master";
  status: string;
  scheduling: string;
  takes_pods: boolean;
  labels: Record<string, string>;
  capacity: Amounts;
  reserved: Amounts;
  used: Amounts;
  pods: number;
  max_pods: number;
  utilisation: number;
  address: string | null;
  publish_address: string | null;
  has_names: boolean;
}

export interface Spread {
  attribute: string;
  values: SpreadValue[];
  absent: SpreadValue[];
  note: string;
}

export interface SpreadValue {
  value: string | null;
  pods: number;
  wanted: number;
}

export interface Deployment {
  project: string;
  name: string;
  kind: string;
  version: number;
  replicas: number;
  running: number;
  healthy: number;
  pending: number;
  unplaced: number;
  updated: number;
  succeeded: number;
  failed: number;
  moving: number;
  stopped: boolean;
  recovered: boolean;
  state: string;
  reason: string;
  blocked: string;
  failure: string;
  domain_name: string | null;
  next_run: string | null;
  /** Null unless it starts runs. */
  runs: string[] | null;
  autoscale?: Autoscale | null;
  warnings?: string[];
}

/** `cpu` is the use that is aimed at. It and `measured` are percents. */
export interface Autoscale {
  min: number;
  max: number;
  cpu: number;
  measured: number | null;
  note: string;
}

export interface Condition {
  attribute: string;
  operator?: string;
  value?: string | string[];
}

export interface PodSelector {
  deployments?: string[];
  labels?: Condition[];
  projects?: string[];
}

export interface NeighbourRule {
  near?: PodSelector;
  away_from?: PodSelector;
  even_with?: PodSelector;
  attribute?: string;
  weight?: number;
  max_skew?: number;
}

/** The keys of a spec that the pages read. One that has its default is left out. */
export interface Spec {
  strategy?: string;
  parameters?: { required?: string[]; payload_required?: boolean };
  aliases?: string[];
  uses?: string[];
  routes?: { host?: string; path: string; https?: boolean }[];
  resources?: Record<string, string | number>;
  node_pool?: string;
  datacenters?: string[];
  constraints?: Condition[];
  affinities?: (Condition & { weight?: number; and?: Condition[] })[];
  any_of?: Condition[][];
  tolerations?: string[];
  attachments?: { name: string; replica?: number; any_of: Condition[][] }[];
  neighbours?: NeighbourRule[];
  never_replaced?: boolean;
  never_preempts?: boolean;
  spreads?: { attribute: string; targets?: Record<string, number>; max_skew?: number }[];
  max_per?: Record<string, number>;
  exclusive?: string;
  node_preference?: string;
  node_preference_strength?: "preferred" | "required";
  anti_affinity_group?: string;
  prefer_distinct_nodes?: boolean;
  gang?: boolean;
  sticky?: boolean;
  volumes?: unknown[];
}

/** One key of a spec, before and after. Null stands for absent. */
export interface SpecChange {
  key: string;
  from: unknown;
  to: unknown;
}

export interface Version {
  version: number;
  time: string | null;
  by: string | null;
  current: boolean;
  can_roll_back: boolean;
  changes: SpecChange[];
}

export interface Volume {
  project: string;
  deployment: string;
  replica: number;
  node: string;
  state: string;
}

export interface AuditEntry {
  time: string;
  token: string | null;
  address: string;
  action: string;
  project: string | null;
  outcome: "done" | "refused" | "failed";
  reason: string;
}

export interface DeploymentInFull extends Deployment {
  spreads: Spread[];
  spec: Spec;
}

export interface Pod {
  id: string;
  project: string;
  deployment: string;
  replica: number;
  version: number;
  node: string | null;
  state: string;
  healthy: boolean;
  canary: boolean;
  reason: string;
  restarts: number;
  age_seconds: number;
  ports: Record<string, number>;
  gpus: number[];
  tasks: Task[];
  /** The pod whose place it is taking, during a move. */
  replaces: string | null;
  /** Why a running pod is not healthy. */
  not_ready?: string;
  use?: { cpu: number; memory: number } | null;
}

export interface Task {
  name: string;
  state: string;
  restarts: number;
  reason: string;
}

export interface Standing {
  node: string;
  crashed_here: boolean;
  preferred: boolean;
  group_pods: number;
  zero_shares: number;
  rule_score: number;
  affinity: number;
  spreads: Record<string, number>;
  marks: number;
  score: number;
  terms: Weights;
  pods: number;
}

export interface Explanation {
  line: number;
  why: string[];
  ranked: Standing[];
}

export interface Shortage {
  reasons: Record<string, number>;
  message: string;
  cause: string;
  summary: string;
  remedy: string;
}

export interface Decision {
  time: string;
  pod: string;
  node: string | null;
  score: number | null;
  cause: string;
  duration_us: number;
  reason: string;
}

export interface PodExplained {
  pod: Pod;
  decision: Decision | null;
  explanation: Explanation | null;
  recorded: boolean;
  pending: Shortage | null;
}

/** An event from a server has `id` and `time`. One from a simulation has `at`, in seconds. */
export interface ClusterEvent {
  id?: number;
  time?: string;
  at?: number;
  type: string;
  message: string;
  project?: string;
  deployment?: string;
  node?: string;
  pod?: string;
  /** The name of the token whose request caused it. */
  by?: string | null;
}

export interface Move {
  pod: string;
  from: string;
  to: string | null;
  reason: string;
}

export interface Strategy {
  strategy: string;
  weights: Weights;
}

export interface Preview extends Strategy {
  nodes: { name: string; now: number; preview: number }[];
  pending: number;
  message: string;
}

export interface SchedulerStatus {
  pending_requests: number;
  average_placement_us: number;
  placements_24h: number;
  failed_placements: number;
  presets: Record<string, Weights>;
}

export interface Waiting {
  position: number;
  project: string;
  name: string;
  priority: number;
  pending: number;
  waiting_seconds: number;
  kept_on: string[];
  reason: string;
}

export interface Project {
  name: string;
  weight: number;
  share: number;
  fair_share: number;
  reserved: Amounts;
  guarantee: Amounts;
  quota: Amounts;
}
