import { byName, percent, sum } from "../format";
import type { Spread } from "../views";
import { Card, Meter, Notice } from "./basics";
import { Table } from "./Table";

const shown = (share: number) => (share > 0 && share < 0.1 ? `${(share * 100).toPrecision(2)}%` : percent(share));

/** A card for each spread, with every value's share of the pods against the share that it should have. */
export function Spreads({ spreads }: { spreads: Spread[] }) {
  return spreads.map(({ attribute, values, absent, note }) => {
    const pods = sum(values.map((value) => value.pods));
    const rows = [...values, ...absent].map((value) => ({ ...value, actual: pods ? value.pods / pods : 0 }));
    const scale = rows.reduce((most, row) => Math.max(most, row.wanted, row.actual), 0) * 1.1;
    const isOff = (row: (typeof rows)[number]) => Math.abs(row.pods - row.wanted * pods) > 1;
    return (
      <Card key={attribute} title={`Spread over ${attribute}`}>
        <Notice tone="warn">{note}</Notice>
        <Table
          label={`Spread over ${attribute}`}
          rows={rows.sort((a, b) => Number(isOff(b)) - Number(isOff(a)) || byName(a.value ?? "", b.value ?? ""))}
          pageSize={10}
          empty="No node can take its pods."
          columns={[
            { title: "Value", cell: (row) => row.value ?? <i>no label</i> },
            { title: "Pods", cell: (row) => row.pods, look: "number" },
            { title: "Actual", cell: (row) => shown(row.actual), look: "number" },
            { title: "Wanted", cell: (row) => shown(row.wanted), look: "number" },
            {
              title: "Actual, with a tick at wanted",
              cell: (row) => (
                <Meter share={row.actual / scale} mark={row.wanted / scale} tone={isOff(row) ? "warn" : undefined} />
              ),
              look: "bar minor",
            },
          ]}
        />
      </Card>
    );
  });
}
