import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { count } from "../format";
import { Empty } from "./basics";

export interface Column<T> {
  title: string;
  cell: (row: T) => ComponentChildren;
  /** `minor` is left out on a narrow screen, and `wide` takes the room that is left. */
  look?: "number" | "minor" | "number minor" | "wide" | "wide minor" | "bar" | "bar minor";
}

interface Props<T> {
  label: string;
  rows: T[];
  columns: Column<T>[];
  empty?: ComponentChildren;
  pageSize?: number;
  /** A stable key for a row, so that the focus stays with its row as others come and go. */
  keyOf?: (row: T) => string;
}

/** A table that shows its rows a page at a time. */
export function Table<T>({ label, rows, columns, empty, pageSize = 15, keyOf }: Props<T>) {
  const [wanted, setPage] = useState(0);
  if (rows.length === 0) return empty ? <Empty>{empty}</Empty> : null;
  const last = Math.ceil(rows.length / pageSize) - 1;
  const page = Math.min(wanted, last);
  const shown = rows.slice(page * pageSize, (page + 1) * pageSize);
  return (
    <>
      <div class="scroller">
        <table aria-label={label}>
          <thead>
            <tr>
              {columns.map((column) => (
                <th key={column.title} scope="col" class={column.look}>
                  {column.title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((row, i) => (
              <tr key={keyOf?.(row) ?? i}>
                {columns.map((column) => (
                  <td key={column.title} class={column.look}>
                    {column.cell(row)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {last > 0 && (
        <nav class="pager" aria-label={`Pages of ${label}`}>
          <span>
            {count(page * pageSize + 1)}–{count(page * pageSize + shown.length)} of {count(rows.length)}
          </span>
          <button type="button" aria-disabled={page === 0} onClick={() => setPage(Math.max(0, page - 1))}>
            Previous
          </button>
          <button type="button" aria-disabled={page === last} onClick={() => setPage(Math.min(last, page + 1))}>
            Next
          </button>
        </nav>
      )}
    </>
  );
}
