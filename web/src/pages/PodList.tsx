import { Card, Notice } from "../components/basics";
import { Table } from "../components/Table";
import { age, amount, count } from "../format";
import type { Live } from "../live";
import type { Pod } from "../views";
import { DeploymentLink, LoadingOrError, NodeLink, PodBadge, PodLink } from "./frame";

/** The most pods that a page requests. */
export const MAX_PODS = 2000;

/** `across` chooses a column: each pod's node on a deployment's page, or its deployment on a node's page. */
export function PodList({ live, across }: { live: Live<Pod[]>; across: "nodes" | "deployments" }) {
  const isHealthyOrDone = (pod: Pod) => Number(pod.healthy || pod.state === "Succeeded");
  return (
    <Card title="Pods">
      {live.data?.length === MAX_PODS && (
        <Notice tone="plain">{`These are the first ${count(MAX_PODS)}. \`berth pods\` lists all.`}</Notice>
      )}
      {live.data ? (
        <Table
          label="Pods"
          rows={[...live.data].sort((a, b) => isHealthyOrDone(a) - isHealthyOrDone(b))}
          keyOf={(pod) => pod.id}
          empty="No pods."
          pageSize={10}
          columns={[
            { title: "Pod", cell: (pod) => <PodLink id={pod.id} /> },
            { title: "State", cell: (pod) => <PodBadge pod={pod} /> },
            across === "nodes"
              ? { title: "Node", cell: (pod) => <NodeLink name={pod.node} /> }
              : { title: "Deployment", cell: (pod) => <DeploymentLink project={pod.project} name={pod.deployment} /> },
            { title: "Version", cell: (pod) => pod.version, look: "number minor" },
            { title: "Restarts", cell: (pod) => pod.restarts, look: "number minor" },
            { title: "CPU", cell: ({ use }) => (use ? amount("cpu", use.cpu) : "–"), look: "number minor" },
            { title: "Memory", cell: ({ use }) => (use ? amount("memory", use.memory) : "–"), look: "number minor" },
            { title: "Age", cell: (pod) => age(pod.age_seconds), look: "number minor" },
            { title: "Note", cell: (pod) => pod.not_ready || pod.reason, look: "wide minor" },
          ]}
        />
      ) : (
        <LoadingOrError live={live} />
      )}
    </Card>
  );
}
