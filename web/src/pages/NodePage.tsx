import { route } from "../api";
import { Badge, Card, Meter } from "../components/basics";
import { Table } from "../components/Table";
import { amount } from "../format";
import { useLive } from "../live";
import type { Node, Pod } from "../views";
import { Cordon, Drain } from "./actions/nodes";
import { EventsCard, useEvents } from "./events";
import { Heading, LoadingOrError } from "./frame";
import { MAX_PODS, PodList } from "./PodList";
import { schedulingOf } from "./scheduling";

export function NodePage({ name }: { name: string }) {
  const live = useLive<Node>(route`nodes/${name}`);
  const pods = useLive<Pod[]>(route`pods?node=${name}&limit=${MAX_PODS}`);
  const events = useEvents({ node: name });
  const node = live.data;
  return (
    <>
      <Heading
        kind="Node"
        title={name}
        tools={
          node && (
            <>
              <Cordon node={node} />
              <Drain node={node} />
            </>
          )
        }
      >
        {node && <Badge>{node.status}</Badge>}
        {node && schedulingOf(node) !== "open" && <Badge>{schedulingOf(node)}</Badge>}
      </Heading>
      {node ? (
        <>
          <div class="columns">
            <Card title="Resources">
              <Table
                label="Resources"
                rows={Object.entries(node.capacity).map(([resource, capacity]) => ({
                  resource,
                  capacity,
                  reserved: node.reserved[resource] ?? 0,
                  used: node.used[resource] ?? 0,
                }))}
                columns={[
                  { title: "Resource", cell: (row) => row.resource },
                  { title: "Reserved", cell: (row) => amount(row.resource, row.reserved), look: "number" },
                  { title: "Other use", cell: (row) => amount(row.resource, row.used), look: "number minor" },
                  { title: "Of", cell: (row) => amount(row.resource, row.capacity), look: "number" },
                  {
                    title: "Taken",
                    cell: (row) => <Meter share={(row.reserved + row.used) / row.capacity} />,
                    look: "bar",
                  },
                ]}
              />
              <p class="hint">
                {node.pods} of at most {node.max_pods} pods{node.address && `, at ${node.address}`}
                {node.publish_address && `; containers' ports are on ${node.publish_address}`}
                {node.takes_pods && !node.has_names && ". Its pods cannot reach services by name."}
              </p>
            </Card>
            <Card title="Labels">
              <ul class="chips">
                {Object.entries(node.labels).map(([key, value]) => (
                  <li key={key}>
                    <span>{key}=</span>
                    {value}
                  </li>
                ))}
              </ul>
            </Card>
          </div>
          <PodList live={pods} across="deployments" />
          <EventsCard live={events} />
        </>
      ) : (
        <LoadingOrError live={live} />
      )}
    </>
  );
}
