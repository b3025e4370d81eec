import { titleOfCheck } from "../explanations";
import { count, sum } from "../format";
import type { Shortage } from "../views";
import { Meter, Notice } from "./basics";
import { Table } from "./Table";
import { Why } from "./Why";

/** Why a pod fits nowhere and what would place it, and then how many nodes each check ruled out. */
export function Refusals({ shortage }: { shortage: Shortage }) {
  const reasons = Object.entries(shortage.reasons)
    .filter(([check]) => check !== "quota") // A quota holds back the project, and rules out no node.
    .sort((a, b) => b[1] - a[1]);
  const all = sum(Object.values(shortage.reasons));
  return (
    <>
      <Notice tone="warn">{shortage.summary}</Notice>
      <Why sentences={shortage.remedy ? [shortage.remedy] : []} />
      <Table
        label="Nodes ruled out"
        rows={reasons}
        columns={[
          { title: "First check that failed", cell: ([check]) => titleOfCheck(check) },
          { title: "Nodes", cell: ([, nodes]) => count(nodes), look: "number" },
          { title: "Share", cell: ([, nodes]) => <Meter share={nodes / all} tone="warn" />, look: "bar" },
        ]}
      />
    </>
  );
}
