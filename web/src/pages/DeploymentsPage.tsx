import { Badge, Card, Notice, Search } from "../components/basics";
import { Table } from "../components/Table";
import { counted, qualified } from "../format";
import { useLive } from "../live";
import { useSearch } from "../search";
import type { Deployment } from "../views";
import { DeploymentLink, Heading, LoadingOrError } from "./frame";
import { replicasInWords } from "./progress";

export function DeploymentsPage() {
  const live = useLive<Deployment[]>("deployments");
  const search = useSearch();
  const isHealthyOrDone = (d: Deployment) =>
    Number(["healthy", "finished", "stopped"].includes(d.state) && !d.warnings?.length);
  return (
    <>
      <Heading title="Deployments" />
      {!live.data ? (
        <LoadingOrError live={live} />
      ) : live.data.length === 0 ? (
        <Notice tone="plain">
          Nothing is deployed yet. Start with `berth init` and then `berth deploy berth.yaml`.
        </Notice>
      ) : (
        <Card
          title={counted(live.data.length, "deployment")}
          tools={<Search label="Name or state" {...search.field} />}
        >
          <Table
            label="Deployments"
            rows={search
              .filter(live.data, (d) => [qualified(d.project, d.name), d.state])
              .sort((a, b) => isHealthyOrDone(a) - isHealthyOrDone(b))}
            keyOf={(d) => qualified(d.project, d.name)}
            pageSize={25}
            paging={search.paging}
            empty="No deployment has that name or state."
            columns={[
              { title: "Name", cell: (d) => <DeploymentLink project={d.project} name={d.name} /> },
              { title: "State", cell: (d) => <Badge>{d.state}</Badge> },
              { title: "Replicas", cell: replicasInWords },
              { title: "Version", cell: (d) => d.version, look: "number minor" },
              { title: "Kind", cell: (d) => d.kind, look: "minor" },
              {
                title: "Note",
                cell: (d) => d.reason || d.blocked || d.failure || d.warnings?.join("; "),
                look: "wide minor",
              },
            ]}
          />
        </Card>
      )}
    </>
  );
}
