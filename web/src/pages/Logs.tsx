import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { asApiError, request, route } from "../api";
import { Notice } from "../components/basics";
import { counted } from "../format";
import { type Live, useLiveText } from "../live";

const FIRST_LINES = 200;
const MAX_LINES = 20_000;
const MAX_CHARACTERS = 2_000_000;
// biome-ignore lint/suspicious/noControlCharactersInRegex: terminal colour codes start with ESC.
const COLOURS = /\u001b\[[0-9;]*m/g;

const logsRoute = (pod: string, task: string) => route`pods/${pod}/logs?task=${task}`;

/** The last lines of a pod's output. It soon gives up, so that a silent node cannot tie up the browser's connections. */
export const useOutput = (pod: string, task: string, lines: number): Live<string> =>
  useLiveText(`${logsRoute(pod, task)}&tail=${lines}`, { pollMs: 1500, patienceMs: 4000, showsOwnFailure: true });

/** The end of the output, and what to say if that is not all of it. */
function excerptOf(output: string, lines: number): { text: string; limit?: string; hasMoreLines?: boolean } {
  const all = output.split(/(?<=\n)/);
  const text = all.slice(-lines).join("");
  if (text.length > MAX_CHARACTERS)
    return { text: text.slice(-MAX_CHARACTERS), limit: counted(MAX_CHARACTERS, "character") };
  return all.length > lines ? { text, limit: counted(lines, "line"), hasMoreLines: true } : { text };
}

async function download(pod: string, task: string): Promise<void> {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([await request(logsRoute(pod, task))], { type: "text/plain" }));
  link.download = `${task ? `${pod}.${task}` : pod}.log`;
  link.click();
  URL.revokeObjectURL(link.href);
}

/** Follows the output of a pod, or of one of its tasks. It holds still while the user has scrolled up. */
export function Logs({ pod, task = "" }: { pod: string; task?: string }) {
  const [lines, setLines] = useState(FIRST_LINES);
  const [held, hold] = useState<string>();
  const [downloadProblem, setDownloadProblem] = useState("");
  // One line more than is shown tells whether there are more.
  const { data, error } = useOutput(pod, task, lines + 1);
  const output = held ?? data;
  const { text, limit, hasMoreLines } = excerptOf(output ?? "", lines);
  const view = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => {
    if (held === undefined) view.current?.scrollTo(0, view.current.scrollHeight);
  }, [text, held]);
  const showMore = () => {
    hold(undefined);
    setLines(lines * 10);
  };
  const save = () => {
    setDownloadProblem("");
    download(pod, task).catch((caught) => setDownloadProblem(asApiError(caught).message));
  };
  return (
    <>
      <Notice tone="warn">
        {error?.status === 0
          ? "The output may be behind: the server or the pod's node does not answer."
          : (error?.message ?? downloadProblem)}
      </Notice>
      <pre
        ref={view}
        class="listing"
        role="log"
        aria-live="off"
        aria-label={`Output of ${pod}`}
        onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) =>
          hold(scrollTop + clientHeight >= scrollHeight - 8 ? undefined : output)
        }
      >
        {text.replace(COLOURS, "") || (
          <span class="hint">
            {output !== undefined ? "No output yet." : error ? "No output could be read." : "Loading…"}
          </span>
        )}
      </pre>
      {text && (
        <footer class="tools">
          <span class="hint">
            {limit && `These are the last ${limit}. `}
            {held !== undefined && "Paused; scroll to the end to follow it again."}
          </span>
          {hasMoreLines && lines < MAX_LINES && (
            <button type="button" onClick={showMore}>
              Show more
            </button>
          )}
          <button type="button" onClick={save}>
            Download all
          </button>
        </footer>
      )}
    </>
  );
}
