import type { SpecChange } from "../views";

function Value({ value }: { value: unknown }) {
  if (value === null || value === undefined) return <i>unset</i>;
  return <code>{typeof value === "string" ? value : JSON.stringify(value)}</code>;
}

export function SpecChanges({ changes }: { changes: SpecChange[] }) {
  return (
    <ul class="changes">
      {changes.map(({ key, from, to }) => (
        <li key={key}>
          <strong>{key}</strong> <Value value={from} /> → <Value value={to} />
        </li>
      ))}
    </ul>
  );
}
