import { deploymentRoute } from "../api";
import { Card } from "../components/basics";
import { Table } from "../components/Table";
import { clock } from "../format";
import { useLive } from "../live";
import type { Deployment, Version } from "../views";
import { RollBack } from "./actions/deployments";
import { SpecChanges } from "./SpecChanges";

export function History({ deployment }: { deployment: Deployment }) {
  const versions = useLive<Version[]>(`${deploymentRoute(deployment)}/history`).data;
  if (!versions) return null;
  const changesOf = (row: Version) => {
    if (row.changes.length > 0) return <SpecChanges changes={row.changes} />;
    return <span class="hint">{row === versions.at(-1) ? "The oldest that is kept" : "The same spec"}</span>;
  };
  return (
    <Card title="History">
      <Table
        label="History"
        rows={versions}
        keyOf={(row) => String(row.version)}
        pageSize={10}
        empty="No version is on record."
        columns={[
          { title: "Version", cell: (row) => row.version },
          { title: "When", cell: (row) => (row.time ? clock(row.time) : "–") },
          { title: "By", cell: (row) => row.by ?? "–" },
          { title: "What changed", cell: changesOf, look: "wide minor" },
          {
            title: "",
            cell: (row) =>
              row.current ? (
                <span class="badge plain">current</span>
              ) : (
                row.can_roll_back && <RollBack deployment={deployment} to={row.version} />
              ),
          },
        ]}
      />
    </Card>
  );
}
