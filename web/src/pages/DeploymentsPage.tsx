import { useState } from "preact/hooks";
import { Badge, Card, Notice, Search } from "../components/basics";
import { Table } from "../components/Table";
import { count, counted, qualified } from "../format";
import { useLive } from "../live";
import type { Deployment } from "../views";
import { DeploymentLink, Heading, LoadingOrError } from "./frame";

export function DeploymentsPage() {
  const live = useLive<Deployment[]>("deployments");
  const [sought, setSought] = useState("");
  const isHealthyOrDone = (d: Deployment) => Number(["healthy", "finished", "stopped"].includes(d.state));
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
          tools={<Search label="Name" value={sought} onChange={setSought} />}
        >
          <Table
            label="Deployments"
            rows={live.data
              .filter((d) => qualified(d.project, d.name).includes(sought.trim()))
              .sort((a, b) => isHealthyOrDone(a) - isHealthyOrDone(b))}
            keyOf={(d) => qualified(d.project, d.name)}
            pageSize={25}
            empty="No deployment has that name."
            columns={[
              { title: "Name", cell: (d) => <DeploymentLink project={d.project} name={d.name} /> },
              { title: "State", cell: (d) => <Badge>{d.state}</Badge> },
              { title: "Running", cell: (d) => `${count(d.running)} of ${count(d.replicas)}`, look: "number" },
              { title: "Version", cell: (d) => d.version, look: "number minor" },
              { title: "Kind", cell: (d) => d.kind, look: "minor" },
              { title: "Note", cell: (d) => d.reason || d.blocked || d.failure, look: "wide minor" },
            ]}
          />
        </Card>
      )}
    </>
  );
}
