import { Card, Empty, Notice, TopBar } from "../components/basics";
import { Table } from "../components/Table";
import { count, qualified, span } from "../format";

interface Casualty {
  project: string;
  name: string;
  before: number;
  least_running: number;
  running: number;
  recovery_seconds: number | null;
  reason: string;
}

/** What `berth size --json` prints. */
export interface SizeData {
  kind: "size";
  survive: string | null;
  cost: number;
  lower_bound: number;
  buy: { type: string; zone: string | null; count: number; price: number }[];
  cannot_recover: { project: string; name: string; reason: string }[];
  spare: string[];
  today_falls_short: string;
  losses: { value: string; deployments: Casualty[] }[];
}

const money = (amount: number) => amount.toLocaleString("en", { maximumSignificantDigits: 7 });

function Rehearsal({ data: { survive, losses } }: { data: SizeData }) {
  const rows = losses.flatMap(({ value, deployments }) => deployments.map((each) => ({ value, ...each })));
  rows.sort((a, b) => a.least_running - b.least_running);
  return (
    <Card title={`Losing each ${survive} of the new nodes`}>
      <Table
        label="Losses"
        rows={rows}
        empty="No deployment loses a pod."
        columns={[
          { title: "Lost", cell: (row) => row.value },
          { title: "Deployment", cell: (row) => qualified(row.project, row.name) },
          { title: "Before", cell: (row) => count(row.before), look: "number" },
          { title: "Least", cell: (row) => count(row.least_running), look: "number" },
          { title: "After", cell: (row) => count(row.running), look: "number" },
          {
            title: "Recovers",
            cell: (row) => (row.recovery_seconds === null ? "never" : `in ${span(row.recovery_seconds)}`),
          },
          { title: "Why", cell: (row) => row.reason, look: "wide" },
        ]}
      />
    </Card>
  );
}

export function SizeReport({ data }: { data: SizeData }) {
  return (
    <>
      <TopBar />
      <main>
        <header class="heading">
          <h1>What to buy</h1>
        </header>
        <Card title="Machines">
          <p>
            These cost {money(data.cost)}. No mix can cost less than {money(data.lower_bound)}.
          </p>
          <Table
            label="Machines"
            rows={data.buy}
            columns={[
              { title: "Type", cell: (row) => row.type },
              { title: "Where", cell: (row) => row.zone ?? "anywhere" },
              { title: "Count", cell: (row) => count(row.count), look: "number" },
              { title: "Price", cell: (row) => money(row.price), look: "number" },
              { title: "Cost", cell: (row) => money(row.price * row.count), look: "number" },
            ]}
          />
          {data.cannot_recover.map(({ project, name, reason }) => (
            <Notice key={`${project}/${name}`} tone="warn">
              {`No machines make ${qualified(project, name)} recover: ${reason}`}
            </Notice>
          ))}
        </Card>
        <Card title="Nodes that could go today">
          {data.today_falls_short && (
            <Notice tone="warn">{`Today's nodes are not enough for ${data.today_falls_short}`}</Notice>
          )}
          {data.spare.length > 0 ? <p>{data.spare.join(", ")}</p> : <Empty>None.</Empty>}
        </Card>
        {data.survive && <Rehearsal data={data} />}
      </main>
    </>
  );
}
