// The user's unsaved edits to the strategy. They last for the tab, through other pages, reloads and others' changes.

import { useEffect } from "preact/hooks";
import { persistentStore, useStore } from "../store";

/** A preset, and the weights that the user has overridden, as typed. */
export interface Draft {
  preset: string;
  weights: Record<string, string>;
}

interface Edits {
  preset: string;
  /** By preset, so that a look at another loses nothing. */
  weights: Record<string, Draft["weights"]>;
  /** The comparable form of what was saved when they began. */
  begunFrom: string;
}

const stored = persistentStore("sessionStorage", "berth-strategy-draft");
const discard = () => stored.set("");

/** A form in which equal drafts are the same text, even if one has `0.50` and the other `.5`. */
const comparableForm = ({ preset, weights }: Draft): string =>
  JSON.stringify([preset, Object.entries(weights).map(([name, text]) => [name, text.trim() ? Number(text) : text])]);

export function useDraft(saved: Draft) {
  const text = useStore(stored);
  const savedForm = comparableForm(saved);
  const edits: Edits = text
    ? JSON.parse(text)
    : { preset: saved.preset, weights: { [saved.preset]: saved.weights }, begunFrom: savedForm };
  const draftFor = (preset: string): Draft => ({ preset, weights: edits.weights[preset] ?? {} });
  const draft = draftFor(edits.preset);
  const isChanged = comparableForm(draft) !== savedForm;
  // Once the draft is what is saved, there is nothing left to keep.
  useEffect(() => {
    if (!isChanged) discard();
  }, [savedForm]);
  const edit = ({ preset, weights }: Draft) =>
    stored.set(JSON.stringify({ ...edits, preset, weights: { ...edits.weights, [preset]: weights } }));
  return {
    draft,
    isChanged,
    isOvertaken: isChanged && edits.begunFrom !== savedForm,
    edit,
    choosePreset: (preset: string) => edit(draftFor(preset)),
    discard,
  };
}
