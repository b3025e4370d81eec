import { useContext, useMemo } from "preact/hooks";
import { useSetting } from "../address";
import { deploymentRoute } from "../api";
import { Badge, Card, Figure, Figures, Meter, Notice, Search } from "../components/basics";
import { Table } from "../components/Table";
import { byName, count, percent, qualified, sum } from "../format";
import { useLive } from "../live";
import { ClusterMap } from "../map/ClusterMap";
import { useSearch } from "../search";
import type { Deployment, Node, Status } from "../views";
import { Rebalance } from "./actions/nodes";
import { Heading, LoadingOrError, NodeLink, nodeAddress, ServerStatus } from "./frame";
import { schedulingOf } from "./scheduling";

function Totals({ nodes, status }: { nodes: Node[]; status: Status }) {
  const pods = (...states: string[]) => sum(states.map((state) => status.pods[state] ?? 0));
  const ready = nodes.filter((node) => node.status === "Ready");
  const taken = (resource: string) => {
    const total = (part: "reserved" | "used" | "capacity") => sum(ready.map((node) => node[part][resource] ?? 0));
    return ready.length > 0 ? percent((total("reserved") + total("used")) / total("capacity")) : "–";
  };
  const down = nodes.length - ready.length;
  const closed = ready.filter((node) => !node.takes_pods).length;
  const crashing = pods("CrashLoopBackoff", "Restarting");
  return (
    <Figures>
      <Figure
        label="Nodes ready"
        value={count(ready.length)}
        note={down ? `${count(down)} down` : closed ? `${count(closed)} taking no pods` : ""}
        tone={down ? "bad" : undefined}
      />
      <Figure
        label="Pods running"
        value={count(pods("Running"))}
        note={crashing ? `${count(crashing)} crashing` : ""}
        tone={crashing ? "bad" : undefined}
      />
      <Figure label="Pods pending" value={count(pods("Pending"))} tone={pods("Pending") ? "warn" : undefined} />
      <Figure label="CPU taken" value={taken("cpu")} />
      <Figure label="Memory taken" value={taken("memory")} />
      {ready.some((node) => node.capacity.gpu) && <Figure label="GPUs taken" value={taken("gpu")} />}
    </Figures>
  );
}

function NodeList({ nodes }: { nodes: Node[] }) {
  const search = useSearch();
  const sorted = useMemo(
    () =>
      [...nodes].sort((a, b) => Number(a.status === "Ready") - Number(b.status === "Ready") || byName(a.name, b.name)),
    [nodes],
  );
  const wordsOf = (node: Node) => Object.entries(node.labels).map(([key, value]) => `${key}=${value}`);
  return (
    <Card title="Nodes" tools={<Search label="Name or label=value" {...search.field} />}>
      <Table
        label="Nodes"
        rows={search.filter(sorted, wordsOf)}
        paging={search.paging}
        keyOf={(node) => node.name}
        empty="No node has that name or label."
        columns={[
          { title: "Node", cell: (node) => <NodeLink name={node.name} /> },
          { title: "Status", cell: (node) => <Badge>{node.status}</Badge> },
          { title: "Scheduling", cell: (node) => <Badge>{node.scheduling}</Badge>, look: "minor" },
          { title: "Pods", cell: (node) => node.pods, look: "number" },
          { title: "Utilised", cell: (node) => percent(node.utilisation), look: "number minor" },
          { title: "Load", cell: (node) => <Meter share={node.utilisation} />, look: "bar" },
        ]}
      />
    </Card>
  );
}

export function ClusterPage() {
  const status = useContext(ServerStatus);
  const live = useLive<Node[]>("nodes");
  const deployments = useLive<Deployment[]>("deployments").data ?? [];
  const [name, setName] = useSetting("pick");
  const deployment = deployments.find((d) => qualified(d.project, d.name) === name);
  const hosts = useLive<Pick<Node, "name" | "pods">[]>(deployment && `${deploymentRoute(deployment)}/nodes`).data;
  const picked = useMemo(() => hosts && new Map(hosts.map((node) => [node.name, node.pods])), [hosts]);
  const single = status?.mode === "single";
  const nodes = useMemo(
    () =>
      live.data
        ?.filter((node) => single || node.role === "worker" || node.pods > 0)
        .map((node) => ({ ...node, scheduling: schedulingOf(node) })),
    [live.data, single],
  );
  return (
    <>
      <Heading title="Cluster" tools={!single && <Rebalance />} />
      {!nodes || !status ? (
        <LoadingOrError live={live} />
      ) : nodes.length === 0 ? (
        <Notice tone="plain">
          No node has joined yet. On each machine, run the `berth agent --join …` line that the server printed at its
          start.
        </Notice>
      ) : (
        <>
          <Totals nodes={nodes} status={status} />
          <ClusterMap
            nodes={nodes}
            picked={picked}
            deployments={deployments.map((d) => qualified(d.project, d.name))}
            deployment={deployment ? name : ""}
            onPick={setName}
            onOpen={(node) => location.assign(nodeAddress(node.name))}
          />
          <NodeList nodes={nodes} />
        </>
      )}
    </>
  );
}
