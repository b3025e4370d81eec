import { useState } from "preact/hooks";
import { type Scope, useMay } from "../access";
import { isRepeatedClick, reportOutcome, sendChange } from "./sending";

/** A button for a change that has no plan to show, and so is sent at once. */
export function ActButton({ verb, title, path, scope }: { verb: string; title: string; path: string; scope: Scope }) {
  const [waiting, setWaiting] = useState(false);
  if (!useMay(scope)) return null;
  const act = async (event: MouseEvent) => {
    if (waiting || isRepeatedClick(event)) return;
    setWaiting(true);
    await reportOutcome(title, sendChange(path));
    setWaiting(false);
  };
  return (
    <button
      type="button"
      aria-disabled={waiting}
      onClick={act}
      onKeyDown={(event) => event.repeat && event.key === "Enter" && event.preventDefault()}
    >
      {verb}
    </button>
  );
}
