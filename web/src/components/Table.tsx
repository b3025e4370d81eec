import { type ComponentChildren, Fragment } from "preact";
import { useState } from "preact/hooks";
import { count } from "../format";
import { Store, useStore } from "../store";
import { Empty } from "./basics";

export interface Column<T> {
  title: string;
  cell: (row: T) => ComponentChildren;
  /** `wide` takes the room that is left. On a narrow screen, `wide minor` goes beneath its row and any other `minor` is left out. */
  look?: "number" | "minor" | "number minor" | "wide" | "wide minor" | "bar" | "bar minor";
}

/** The page that is shown, from 0, and the way to turn it. */
export type Paging = [page: number, setPage: (page: number) => void];

interface Props<T> {
  label: string;
  rows: T[];
  columns: Column<T>[];
  empty?: ComponentChildren;
  pageSize?: number;
  /** A stable key for a row, so that the focus stays with its row as others come and go. */
  keyOf?: (row: T) => string;
  /** Without it, the table keeps its own page number. */
  paging?: Paging;
}

const narrowScreen = matchMedia("(width < 700px)");
const narrow = new Store(narrowScreen.matches);
narrowScreen.addEventListener("change", () => narrow.set(narrowScreen.matches));

/** A table that shows its rows a page at a time. */
export function Table<T>({ label, rows, columns, empty, pageSize = 15, keyOf, paging }: Props<T>) {
  const ownPaging = useState(0);
  const [wanted, setPage] = paging ?? ownPaging;
  const beneath = useStore(narrow) ? columns.filter((column) => column.look === "wide minor") : [];
  const beside = columns.filter((column) => !beneath.includes(column));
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
              {beside.map((column) => (
                <th key={column.title} scope="col" class={column.look}>
                  {column.title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((row, i) => (
              <Fragment key={keyOf?.(row) ?? i}>
                <tr>
                  {beside.map((column) => (
                    <td key={column.title} class={column.look}>
                      {column.cell(row)}
                    </td>
                  ))}
                </tr>
                {beneath.map((column) => {
                  const note = column.cell(row);
                  return note ? (
                    <tr key={column.title} class="beneath">
                      <td class="wide" colSpan={beside.length}>
                        {note}
                      </td>
                    </tr>
                  ) : null;
                })}
              </Fragment>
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
