import { useMemo, useState } from "preact/hooks";
import { Card, Figure, Figures, Meter, Notice, TopBar } from "../components/basics";
import { EventList } from "../components/EventList";
import { Table } from "../components/Table";
import { count, counted, qualified, span } from "../format";
import { ClusterMap } from "../map/ClusterMap";
import type { SimulationData } from "./data";
import { momentOf, seriesOf } from "./replay";
import { Timeline } from "./Timeline";

export function SimulationReport({ data }: { data: SimulationData }) {
  const outcomes = useMemo(() => new Map(data.deployments.map((d) => [qualified(d.project, d.name), d])), [data]);
  const names = useMemo(
    () => [...new Set(data.frames.flatMap((frame) => frame.deployments.map((d) => d.name)))],
    [data],
  );
  const [frame, setFrame] = useState(data.frames.length - 1);
  const [name, setName] = useState(names.length === 1 ? (names[0] ?? "") : "");
  const moment = useMemo(() => momentOf(data, frame, name), [data, frame, name]);
  const points = useMemo(() => seriesOf(data.frames, name), [data, name]);
  const now = data.frames[frame];
  const failed = data.events.filter((event) => event.type === "expectation_failed");
  return (
    <>
      <TopBar />
      <main>
        <header class="heading">
          <h1>Simulation</h1>
        </header>
        {failed.slice(0, 5).map((event) => (
          <Notice key={event} tone="bad">{`At ${span(event.at ?? 0)}, ${event.message}`}</Notice>
        ))}
        <Figures>
          <Figure label="Simulated" value={span(data.frames.at(-1)?.at ?? 0)} />
          <Figure label="Nodes" value={count(data.nodes.length)} />
          <Figure label="Placements" value={count(data.stats.placements)} />
          <Figure label="Moves" value={count(data.stats.moves)} />
          <Figure label="Failed expectations" value={count(failed.length)} tone={failed.length ? "bad" : undefined} />
        </Figures>
        <Timeline points={points} events={data.events} subject={name} frame={frame} onFrame={setFrame} />
        {now?.server === false && (
          <Notice tone="warn">The server is down at this moment. Nodes have the state that it last gave them.</Notice>
        )}
        {moment.nodes.some((node) => node.trouble === "cut off" && node.pods > 0) && (
          <Notice tone="plain">
            The pods on a node that is cut off keep running. They count as healthy here, beside any that replace them.
          </Notice>
        )}
        <ClusterMap
          nodes={moment.nodes}
          picked={moment.picked}
          deployments={names}
          deployment={name}
          onPick={setName}
        />
        <Card title="Deployments">
          <Table
            label="Deployments"
            rows={moment.deployments}
            pageSize={10}
            empty="None at this moment."
            columns={[
              { title: "Name", cell: (d) => d.name },
              { title: "Healthy", cell: (d) => `${count(d.running)} of ${count(d.replicas)}`, look: "number" },
              {
                title: "At this moment",
                cell: (d) => <Meter share={d.running / d.replicas} tone={d.running < d.replicas ? "warn" : "good"} />,
                look: "bar",
              },
              { title: "Least", cell: (d) => outcomes.get(d.name)?.least_running, look: "number" },
              { title: "Most", cell: (d) => outcomes.get(d.name)?.most_running, look: "number minor" },
              { title: "At the end", cell: (d) => outcomes.get(d.name)?.reason, look: "wide minor" },
            ]}
          />
        </Card>
        <Card title={`Events up to ${span(now?.at ?? 0)}`}>
          <EventList events={data.events.filter((event) => (event.at ?? 0) <= (now?.at ?? 0))} pageSize={15} />
          {data.events_left_out > 0 && (
            <p class="hint">{counted(data.events_left_out, "event")} of single pods are left out; --json lists all.</p>
          )}
        </Card>
      </main>
    </>
  );
}
