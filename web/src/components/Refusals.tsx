import { count, sum } from "../format";
import type { Shortage } from "../views";
import { Meter, Notice } from "./basics";
import { Table } from "./Table";

const MEANINGS = new Map([
  ["not_ready", "Not ready"],
  ["cordoned", "Cordoned or draining"],
  ["pool", "In another pool"],
  ["datacenter", "In another datacenter"],
  ["driver", "Runs no containers"],
  ["constraint", "Fails a constraint"],
  ["node_preference", "Not the required node"],
  ["pod_limit", "At its pod limit"],
  ["port", "Has the port taken"],
  ["volume", "Lacks the volume"],
  ["max_per", "At a max_per cap"],
  ["max_skew", "Would pass max_skew"],
]);

/** How many nodes each check ruled out. */
export function Refusals({ shortage }: { shortage: Shortage }) {
  const reasons = Object.entries(shortage.reasons).sort((a, b) => b[1] - a[1]);
  const all = sum(Object.values(shortage.reasons));
  return (
    <>
      <Notice tone="warn">{shortage.message}</Notice>
      <Table
        label="Nodes ruled out"
        rows={reasons}
        columns={[
          { title: "First check that failed", cell: ([check]) => MEANINGS.get(check) ?? `Short of ${check}` },
          { title: "Nodes", cell: ([, nodes]) => count(nodes), look: "number" },
          { title: "Share", cell: ([, nodes]) => <Meter share={nodes / all} tone="warn" />, look: "bar" },
        ]}
      />
    </>
  );
}
