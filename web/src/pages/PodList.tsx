import { Badge, Card, Notice } from "../components/basics";
import { Table } from "../components/Table";
import { age, count } from "../format";
import type { Live } from "../live";
import type { Pod } from "../views";
import { Awaited, DeploymentLink, NodeLink, PodLink } from "./frame";

/** As many as a page asks for. */
export const MOST_PODS = 2000;

/** `across` is what differs among them: the pods of a deployment are across nodes. */
export function PodList({ live, across }: { live: Live<Pod[]>; across: "nodes" | "deployments" }) {
  const isWell = (pod: Pod) => Number(pod.healthy || pod.state === "Succeeded");
  return (
    <Card title="Pods">
      {live.data?.length === MOST_PODS && (
        <Notice tone="plain">{`These are the first ${count(MOST_PODS)}. \`berth pods\` lists all.`}</Notice>
      )}
      {live.data ? (
        <Table
          label="Pods"
          rows={[...live.data].sort((a, b) => isWell(a) - isWell(b))}
          keyOf={(pod) => pod.id}
          empty="No pods."
          pageSize={10}
          columns={[
            { title: "Pod", cell: (pod) => <PodLink id={pod.id} /> },
            { title: "State", cell: (pod) => <Badge>{pod.state}</Badge> },
            across === "nodes"
              ? { title: "Node", cell: (pod) => <NodeLink name={pod.node} /> }
              : { title: "Deployment", cell: (pod) => <DeploymentLink project={pod.project} name={pod.deployment} /> },
            { title: "Version", cell: (pod) => pod.version, look: "number minor" },
            { title: "Restarts", cell: (pod) => pod.restarts, look: "number minor" },
            { title: "Age", cell: (pod) => age(pod.age_seconds), look: "number minor" },
            { title: "Note", cell: (pod) => pod.reason, look: "wide minor" },
          ]}
        />
      ) : (
        <Awaited live={live} />
      )}
    </Card>
  );
}
