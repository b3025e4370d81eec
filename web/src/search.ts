import { useSetting } from "./address";
import type { Paging } from "./components/Table";

interface SearchState {
  /** For the `Search` box. */
  field: { value: string; onChange: (value: string) => void };
  /** For the table. A new search goes back to the first page. */
  paging: Paging;
  /** The rows that have every word that is sought, in any order and case. */
  filter: <T>(rows: T[], textsOf: (row: T) => unknown[]) => T[];
}

/** The search and the page number of a page's main table, both kept in the URL. */
export function useSearch(): SearchState {
  const [sought, setSought] = useSetting("search");
  const [page, setPage] = useSetting("page", "1");
  const words = sought.toLowerCase().match(/\S+/g) ?? [];
  const hasEveryWord = (text: string) => words.every((word) => text.includes(word));
  return {
    field: {
      value: sought,
      onChange: (value) => {
        setSought(value);
        setPage("1");
      },
    },
    paging: [Math.max(0, Number.parseInt(page, 10) - 1 || 0), (index) => setPage(String(index + 1))],
    filter: (rows, textsOf) =>
      words.length === 0 ? rows : rows.filter((row) => hasEveryWord(textsOf(row).join(" ").toLowerCase())),
  };
}
