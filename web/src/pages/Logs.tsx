import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { follow, messageOf, route } from "../api";
import { Notice } from "../components/basics";
import { sleep } from "../live";

const MAX_CHARACTERS = 100_000;
const RETRY_MS = 3000;
// biome-ignore lint/suspicious/noControlCharactersInRegex: terminal colour codes start with ESC.
const COLOURS = /\u001b\[[0-9;]*m/g;

/** Follows the output of a pod, or of one of its tasks. It stays scrolled to the end unless the user has scrolled up. */
export function Logs({ pod, task = "" }: { pod: string; task?: string }) {
  const [text, setText] = useState("");
  const [problem, setProblem] = useState("");
  const view = useRef<HTMLPreElement>(null);
  const atEnd = useRef(true);
  useEffect(() => {
    const ending = new AbortController();
    (async () => {
      while (!ending.signal.aborted) {
        let seen = "";
        const path = route`pods/${pod}/logs?follow&tail=200&task=${task}`;
        const outcome = await follow(path, { signal: ending.signal }, (more) => {
          seen = (seen + more).slice(-MAX_CHARACTERS);
          setText(seen);
          setProblem("");
        }).then(() => "", messageOf);
        setProblem(outcome);
        await sleep(RETRY_MS);
      }
    })();
    return () => ending.abort();
  }, [pod, task]);
  useLayoutEffect(() => {
    if (text && atEnd.current) view.current?.scrollTo(0, view.current.scrollHeight);
  }, [text]);
  return (
    <>
      <Notice tone="warn">{problem}</Notice>
      <pre
        ref={view}
        class="logs"
        role="log"
        aria-live="off"
        aria-label={`Output of ${pod}`}
        onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
          atEnd.current = scrollTop + clientHeight >= scrollHeight - 8;
        }}
      >
        {text.replace(COLOURS, "") || <span class="hint">No output yet.</span>}
      </pre>
    </>
  );
}
