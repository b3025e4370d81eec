import { useMemo, useState } from "preact/hooks";
import { Card, Search } from "../components/basics";
import { Table } from "../components/Table";
import { count, sum } from "../format";
import type { PlacedDeployment } from "./data";

export const PAGE_SIZE = 10;

export const placedOf = (deployment: PlacedDeployment) => sum(deployment.pods.map(([, pods]) => pods));

interface Row {
  first: PlacedDeployment;
  members: PlacedDeployment[];
  placed: number;
  pending: number;
}

/** Deployments are alike if they ask for the same, and are placed in full or wait for the same main cause. */
const likenessOf = (d: PlacedDeployment) => JSON.stringify([d.asks, d.pending?.cause]);

/** One row for each key, with the most pending pods first. */
function rowsBy(deployments: PlacedDeployment[], keyOf: (d: PlacedDeployment) => string): Row[] {
  const rows = new Map<string, Row>();
  for (const d of deployments) {
    const row = rows.get(keyOf(d)) ?? { first: d, members: [], placed: 0, pending: 0 };
    rows.set(keyOf(d), row);
    row.members.push(d);
    row.placed += placedOf(d);
    row.pending += d.pending?.count ?? 0;
  }
  return [...rows.values()].sort((a, b) => b.pending - a.pending);
}

/** Those that have every word, in any case and order. */
function matching(deployments: PlacedDeployment[], search: string): PlacedDeployment[] {
  const words = search.toLowerCase().split(/\s+/);
  return deployments.filter((d) => {
    const text = `${d.name} ${d.asks} ${d.pending?.summary ?? ""}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

interface Props {
  deployments: PlacedDeployment[];
  chosen: string;
  onChoose: (name: string) => void;
}

/** A plan's deployments. Where they would not fit on one page, those that are alike share a row that can be opened. */
export function PlacedDeployments({ deployments, chosen, onChoose }: Props) {
  const [search, setSearch] = useState("");
  const [opened, open] = useState<PlacedDeployment[]>();
  const rows = useMemo(() => {
    const found = matching(opened ?? deployments, search);
    return rowsBy(found, opened || found.length <= PAGE_SIZE ? (d) => d.name : likenessOf);
  }, [deployments, opened, search]);
  const nameCell = ({ first, members }: Row) => (
    <>
      <button type="button" class="link" aria-pressed={first.name === chosen} onClick={() => onChoose(first.name)}>
        {first.name}
      </button>{" "}
      {members.length > 1 && (
        <button type="button" onClick={() => open(members)}>
          and {count(members.length - 1)} like it
        </button>
      )}
    </>
  );
  return (
    <Card
      title="Deployments"
      tools={
        <>
          {opened && (
            <button type="button" onClick={() => open(undefined)}>
              Back to all
            </button>
          )}
          <Search label="Search deployments" value={search} onChange={setSearch} />
        </>
      }
    >
      <Table
        key={`${search} ${opened?.length}`}
        label="Deployments"
        rows={rows}
        pageSize={PAGE_SIZE}
        empty="None matches."
        columns={[
          { title: "Name", cell: nameCell },
          { title: "Asks", cell: (row) => row.first.asks, look: "minor" },
          { title: "Placed", cell: (row) => count(row.placed), look: "number" },
          { title: "Pending", cell: (row) => count(row.pending), look: "number" },
          { title: "Note", cell: (row) => row.first.pending?.summary, look: "wide" },
        ]}
      />
    </Card>
  );
}
