import { Card, Figure, Figures, Meter } from "../components/basics";
import { Table } from "../components/Table";
import { clock, count, microseconds } from "../format";
import { useLive } from "../live";
import type { Decision, SchedulerStatus, Strategy } from "../views";
import { Heading, LoadingOrError, NodeLink, PodLink } from "./frame";
import { StrategyEditor } from "./StrategyEditor";
import type { Draft } from "./strategyDraft";

const BUCKET_BOUNDS_US = [1, 3, 10, 30, 100, 300, 1000, 10_000, Number.POSITIVE_INFINITY];

function Times({ history }: { history: Decision[] }) {
  const times = history.map((decision) => decision.duration_us).sort((a, b) => a - b);
  const at = (share: number) => microseconds(times[Math.ceil(share * times.length) - 1] ?? 0);
  const buckets = BUCKET_BOUNDS_US.map((bound, i) => {
    const from = BUCKET_BOUNDS_US[i - 1] ?? 0;
    const title = Number.isFinite(bound)
      ? `${from ? microseconds(from) : 0} to ${microseconds(bound)}`
      : `${microseconds(from)} or more`;
    return { title, from, bound, decisions: times.filter((time) => time >= from && time < bound).length };
  }).filter(({ from, bound }) => bound > (times[0] ?? bound) && from <= (times.at(-1) ?? 0));
  return (
    <Card title="Placement times">
      {times.length > 0 && (
        <p class="lead">
          Of the last {count(times.length)}: median {at(0.5)}, 99th percentile {at(0.99)}, slowest {at(1)}.
        </p>
      )}
      <Table
        label="Placement times"
        rows={buckets}
        empty="No decisions yet."
        columns={[
          { title: "Took", cell: (bucket) => bucket.title },
          { title: "Decisions", cell: (bucket) => count(bucket.decisions), look: "number" },
          { title: "Share", cell: (bucket) => <Meter share={bucket.decisions / times.length} />, look: "bar" },
        ]}
      />
    </Card>
  );
}

function History({ history }: { history: Decision[] }) {
  return (
    <Card title="History">
      <Table
        label="History"
        rows={history}
        empty="No decisions yet."
        pageSize={10}
        columns={[
          { title: "Time", cell: (decision) => clock(decision.time) },
          { title: "Pod", cell: (decision) => <PodLink id={decision.pod} /> },
          { title: "Node", cell: (decision) => <NodeLink name={decision.node} /> },
          { title: "Score", cell: (decision) => decision.score?.toFixed(5) ?? "–", look: "number minor" },
          { title: "Took", cell: (decision) => microseconds(decision.duration_us), look: "number minor" },
          { title: "Cause", cell: ({ cause, reason }) => (reason ? `${cause}; ${reason}` : cause), look: "wide minor" },
        ]}
      />
    </Card>
  );
}

export function SchedulerPage() {
  const live = useLive<SchedulerStatus>("scheduler/status");
  const strategy = useLive<Strategy>("cluster/scheduler").data;
  const preset = useLive<{ scheduling: { algorithm: string } }>("cluster/config").data?.scheduling.algorithm;
  const history = useLive<Decision[]>("scheduler/history?limit=1000").data;
  const status = live.data;
  const own = Object.entries(strategy?.weights ?? {}).filter(
    ([name, weight]) => status?.presets[preset ?? ""]?.[name] !== weight,
  );
  const saved: Draft = {
    preset: preset ?? "",
    weights: Object.fromEntries(own.map(([name, weight]) => [name, String(weight)])),
  };
  return (
    <>
      <Heading title="Scheduler" />
      {status && strategy && preset && history ? (
        <>
          <Figures>
            <Figure label="Strategy" value={strategy.strategy} />
            <Figure label="Placed in 24 hours" value={count(status.placements_24h)} />
            <Figure
              label="Average time"
              value={status.placements_24h ? microseconds(status.average_placement_us) : "–"}
            />
            <Figure label="Failed in 24 hours" value={count(status.failed_placements)} />
            <Figure
              label="Pending"
              value={count(status.pending_requests)}
              tone={status.pending_requests ? "warn" : undefined}
            />
          </Figures>
          <StrategyEditor saved={saved} presets={status.presets} />
          <Times history={history} />
          <History history={history} />
        </>
      ) : (
        <LoadingOrError live={live} />
      )}
    </>
  );
}
