import { Card, Meter, TopBar } from "../components/basics";
import { type Column, Table } from "../components/Table";
import { count, percent, span } from "../format";
import type { ReplayData, StrategyRun, Waits } from "./data";

const RESOURCES = { gpu: "GPUs", cpu: "CPU", memory: "Memory" };
const HEIGHT = 100;

function waitColumns<Row extends { waits: Waits }>(rows: Row[]): Column<Row>[] {
  const longestMean = rows.reduce((most, row) => Math.max(most, row.waits.mean), 1);
  return [
    { title: "Started", cell: ({ waits }) => count(waits.started), look: "number" },
    { title: "Never", cell: ({ waits }) => count(waits.never_started), look: "number minor" },
    { title: "Mean wait", cell: ({ waits }) => span(Math.round(waits.mean)), look: "number" },
    { title: "Compared", cell: ({ waits }) => <Meter share={waits.mean / longestMean} />, look: "bar minor" },
    { title: "95% within", cell: ({ waits }) => span(Math.round(waits.p95)), look: "number minor" },
    { title: "Longest", cell: ({ waits }) => span(Math.round(waits.longest)), look: "number minor" },
  ];
}

/** The charts of one resource share their scales. */
function Allocation({ runs, resource, title }: { runs: StrategyRun[]; resource: string; title: string }) {
  const peak = Math.max(...runs.flatMap((run) => run.allocation[resource]?.over_time ?? []));
  const end = Math.max(1, ...runs.map((run) => run.end));
  if (!(peak > 0)) return null;
  return (
    <Card title={`${title} reserved`}>
      {runs.map((run) => {
        const { mean = 0, over_time = [] } = run.allocation[resource] ?? {};
        const steps = over_time.map(
          (share, i) => `V${HEIGHT * (1 - share / peak)}H${((i + 1) / over_time.length) * (run.end / end) * 1000}`,
        );
        return (
          <div key={run.strategy}>
            <svg
              class="timeline"
              viewBox={`0 0 1000 ${HEIGHT}`}
              preserveAspectRatio="none"
              role="img"
              aria-label={`${title} over time, under ${run.strategy}`}
            >
              <path class="running" d={`M0 ${HEIGHT}${steps.join("")}V${HEIGHT}Z`} />
            </svg>
            <div class="axis hint">
              <span>0s</span>
              <span>{`${run.strategy}: ${percent(mean)} on average; the top is ${percent(peak)}`}</span>
              <span>{span(Math.round(end))}</span>
            </div>
          </div>
        );
      })}
    </Card>
  );
}

export function ReplayReport({ data: { runs } }: { data: ReplayData }) {
  const projects = runs.flatMap(({ strategy, projects }) =>
    Object.entries(projects).map(([name, waits]) => ({ name, strategy, waits })),
  );
  return (
    <>
      <TopBar />
      <main>
        <header class="heading">
          <h1>Waits and allocation</h1>
        </header>
        <Card title="Strategies">
          <Table
            label="Strategies"
            rows={runs}
            columns={[
              { title: "Strategy", cell: (run) => run.strategy },
              ...waitColumns(runs),
              { title: "Fairness", cell: (run) => run.fairness.toFixed(2), look: "number" },
            ]}
          />
        </Card>
        {Object.entries(RESOURCES).map(([resource, title]) => (
          <Allocation key={resource} runs={runs} resource={resource} title={title} />
        ))}
        <Card title="Projects">
          <Table
            label="Projects"
            rows={projects}
            columns={[
              { title: "Project", cell: (row) => row.name },
              { title: "Strategy", cell: (row) => row.strategy },
              ...waitColumns(projects),
            ]}
          />
        </Card>
      </main>
    </>
  );
}
