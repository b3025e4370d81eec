// The keys of a shortage's `reasons` that are not resources.
const CHECKS = new Map([
  ["not_ready", "Not ready"],
  ["cordoned", "Cordoned or draining"],
  ["pool", "In another pool"],
  ["datacenter", "In another datacenter"],
  ["driver", "Runs no containers"],
  ["agent", "Its agent is too old"],
  ["host_volume", "Lacks the host volume"],
  ["volume", "Lacks the volume"],
  ["constraint", "Fails a constraint"],
  ["node_preference", "Not the required node"],
  ["pod_limit", "At its pod limit"],
  ["port", "Has the port taken"],
  ["exclusive", "Has a pod with the same exclusive"],
  ["max_per", "At a max_per cap"],
  ["max_skew", "Would pass max_skew"],
  ["any_of", "Meets no alternative"],
  ["taint", "Has a taint"],
  ["attachment", "Cannot reach an attachment"],
  ["neighbours", "Has the wrong neighbours"],
  ["gang", "Lacks the gang's label"],
]);

/** What is wrong with a node that fails the check. */
export const titleOfCheck = (check: string): string => CHECKS.get(check) ?? `Short of ${check}`;
