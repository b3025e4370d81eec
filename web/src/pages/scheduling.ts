import type { Node } from "../views";

/** A master's own node is never cordoned and yet takes no pods, so it must not be shown as open. */
export const schedulingOf = (node: Node): string =>
  node.role === "master" && node.scheduling === "open" && !node.takes_pods ? "server only" : node.scheduling;
