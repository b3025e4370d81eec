// Sends changes, and tells what became of them. A request that has left cannot be called back, and one that gets no
// answer may still be carried out.

import { useEffect } from "preact/hooks";
import { type ApiError, asApiError, request } from "../../api";
import { Notice, type Tone } from "../../components/basics";
import { refresh } from "../../live";
import { Store, useStore } from "../../store";

/** Resolves to what went wrong, or to undefined if the change was made. */
export type Outcome = Promise<ApiError | undefined>;

export const WAITING = "Sent, and waiting for the server. It cannot be called back.";

export const sendChange = (path: string, body: object = {}): Outcome =>
  request(path, { body })
    .then(() => undefined, asApiError)
    .finally(refresh);

export const outcomeInWords = (error: ApiError): string =>
  error.leavesOutcomeUnknown
    ? "No answer came, so it may or may not have been done. Look before you try again."
    : error.message;

/** The second click of a double click lands on whatever the first has made of the button. */
export const isRepeatedClick = (event: MouseEvent): boolean => event.detail > 1;

interface Report {
  tone: Tone;
  text: string;
  waiting?: boolean;
}

const reports = new Store<Report[]>([]);
const dropFinishedReports = () => reports.set(reports.value.filter((report) => report.waiting));

/** Tells of a change at the top of whichever page the user is on, until the next change or the next page. */
export async function reportOutcome(title: string, outcome: Outcome): Promise<void> {
  const waiting: Report = { tone: "plain", text: `${title}: ${WAITING}`, waiting: true };
  dropFinishedReports();
  reports.set([...reports.value, waiting]);
  const error = await outcome;
  const finished: Report = {
    tone: error ? "bad" : "good",
    text: `${title}: ${error ? outcomeInWords(error) : "Done."}`,
  };
  reports.set(reports.value.map((report) => (report === waiting ? finished : report)));
}

/** It floats above the page, so that no button moves from under the pointer. */
export function SentChanges({ path }: { path: string }) {
  useEffect(() => dropFinishedReports, [path]);
  const all = useStore(reports);
  if (all.length === 0) return null;
  return (
    <aside class="sent" aria-label="Changes sent">
      {all.map((report) => (
        <Notice key={report} tone={report.tone}>
          {report.text}
        </Notice>
      ))}
      {all.some((report) => !report.waiting) && (
        <button type="button" onClick={dropFinishedReports}>
          Dismiss
        </button>
      )}
    </aside>
  );
}
