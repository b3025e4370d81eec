import { Card, Meter, Notice, TopBar } from "../components/basics";
import { type Column, Table } from "../components/Table";
import { byName, count, counted, percent, span } from "../format";
import type { ReplayData, StrategyRun, Waits } from "./data";
import "../style/replay.css";

const RESOURCES = { gpu: "GPUs", cpu: "CPU", memory: "Memory" };
const WIDTH = 1000;
const HEIGHT = 100;

/** A trace can last for months, so from a day on this gives days and hours. */
function roughly(seconds: number): string {
  const hours = Math.round(seconds / 3600);
  if (hours < 24) return span(Math.round(seconds));
  return `${Math.floor(hours / 24)}d${hours % 24 ? `${hours % 24}h` : ""}`;
}

function waitColumns<Row extends { waits: Waits }>(rows: Row[]): Column<Row>[] {
  const longestMean = rows.reduce((most, row) => Math.max(most, row.waits.mean), 1);
  const wait = (waits: Waits, seconds: number) => (waits.started > 0 ? roughly(seconds) : "none started");
  return [
    { title: "Started", cell: ({ waits }) => count(waits.started), look: "number" },
    { title: "Never started", cell: ({ waits }) => count(waits.never_started), look: "number minor" },
    { title: "Mean wait", cell: ({ waits }) => wait(waits, waits.mean), look: "number" },
    { title: "Compared", cell: ({ waits }) => <Meter share={waits.mean / longestMean} />, look: "bar minor" },
    { title: "95% within", cell: ({ waits }) => wait(waits, waits.p95), look: "number minor" },
    { title: "Longest", cell: ({ waits }) => wait(waits, waits.longest), look: "number minor" },
  ];
}

/** Every chart runs from nothing to the whole cluster, and until the last of the runs has ended. */
function Allocation({ runs, resource, title }: { runs: StrategyRun[]; resource: string; title: string }) {
  if (!runs.some((run) => run.allocation[resource]?.mean)) return null;
  const end = Math.max(1, ...runs.map((run) => run.end));
  return (
    <Card title={`${title} reserved`} tools={<span class="hint">A full chart is the whole cluster.</span>}>
      {runs.map((run) => {
        const { mean = 0, over_time = [] } = run.allocation[resource] ?? {};
        const steps = over_time.map(
          (share, i) => `V${HEIGHT * (1 - share)}H${((i + 1) / over_time.length) * (run.end / end) * WIDTH}`,
        );
        return (
          <figure key={run.strategy} class="allocation">
            <figcaption>
              <strong>{run.strategy}</strong>: {percent(mean)} on average until it ended at {roughly(run.end)}
            </figcaption>
            <svg
              class="timeline"
              viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
              preserveAspectRatio="none"
              role="img"
              aria-label={`${title} over time, under ${run.strategy}`}
            >
              <path class="running" d={`M0 ${HEIGHT}${steps.join("")}V${HEIGHT}Z`} />
            </svg>
            <div class="axis hint">
              <span>0s</span>
              <span>{roughly(end)}</span>
            </div>
          </figure>
        );
      })}
    </Card>
  );
}

export function ReplayReport({ data: { runs } }: { data: ReplayData }) {
  const projects = runs
    .flatMap(({ strategy, projects }) => Object.entries(projects).map(([name, waits]) => ({ name, strategy, waits })))
    .sort((a, b) => byName(a.name, b.name));
  const hasSeveralProjects = projects.length > runs.length;
  const fairness: Column<StrategyRun> = { title: "Fairness", cell: (run) => run.fairness.toFixed(2), look: "number" };
  const neverStarted = runs
    .filter((run) => run.waits.never_started > 0)
    .map((run) => `${counted(run.waits.never_started, "pod")} under ${run.strategy}`);
  return (
    <>
      <TopBar />
      <main>
        <header class="heading">
          <h1>Waits and allocation</h1>
        </header>
        {neverStarted.length > 0 && (
          <Notice tone="warn">{`Never started, and so not among the waits: ${neverStarted.join(", ")}.`}</Notice>
        )}
        <Card title="Strategies">
          <Table
            label="Strategies"
            rows={runs}
            columns={[
              { title: "Strategy", cell: (run) => run.strategy },
              ...waitColumns(runs),
              ...(hasSeveralProjects ? [fairness] : []),
            ]}
          />
          <p class="hint">
            A pod waits from when it is deployed until it is placed.
            {hasSeveralProjects && " Fairness is 1 where all projects waited alike, and lower where some waited more."}
          </p>
        </Card>
        {Object.entries(RESOURCES).map(([resource, title]) => (
          <Allocation key={resource} runs={runs} resource={resource} title={title} />
        ))}
        {hasSeveralProjects && (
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
        )}
      </main>
    </>
  );
}
