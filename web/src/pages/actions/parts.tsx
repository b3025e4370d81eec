// What the dialogs share.

import { Table } from "../../components/Table";
import type { Move } from "../../views";

export function Moves({ moves, empty }: { moves: Move[]; empty?: string }) {
  return (
    <Table
      label="Moves"
      rows={moves}
      empty={empty}
      pageSize={8}
      columns={[
        { title: "Pod", cell: (move) => move.pod },
        { title: "From", cell: (move) => move.from },
        { title: "To", cell: (move) => move.to ?? "–" },
        { title: "Note", cell: (move) => move.reason, look: "wide" },
      ]}
    />
  );
}

export function Checkbox({
  checked,
  onChange,
  children,
}: {
  checked: boolean;
  onChange: (on: boolean) => void;
  children: string;
}) {
  return (
    <label class="field">
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.currentTarget.checked)} />
      {children}
    </label>
  );
}
