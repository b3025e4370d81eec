// Keeps pages current, by short requests alone. A browser has six connections to a server for all its tabs, so a few
// tabs that each held a stream open would leave none for anything else.

import { useEffect, useState } from "preact/hooks";
import { type ApiError, asApiError, type RequestOptions, request } from "./api";
import { Feed } from "./connection";
import { Store } from "./store";

/** A change in measured use causes no event, so a page asks again this often in any case. */
const POLL_MS = 5000;
const NEWS_POLL_MS = 1000;
const RETRY_MS = 1000;
const MIN_PAUSE_MS = 400;
const MAX_PAUSE_MS = 15_000;

const refreshes = new Store(0);

/** Has every part of the page ask again. */
export const refresh = (): void => refreshes.set(refreshes.value + 1);

document.addEventListener("visibilitychange", refresh);

const sleep = (ms: number) => new Promise((done) => setTimeout(done, ms));

function refreshOrTimeout(ms: number): Promise<void> {
  return new Promise((done) => {
    const end = () => {
      clearTimeout(timer);
      stop();
      done();
    };
    const timer = setTimeout(end, ms);
    const stop = refreshes.listen(end);
  });
}

export interface Live<T> {
  /** The last successful reply. It is kept while the server is unreachable. */
  data?: T;
  error?: ApiError;
}

interface Options extends Pick<RequestOptions, "body" | "patienceMs"> {
  pollMs?: number;
  /** The caller shows a failure beside the data, and it does not make the whole page count as stale. */
  showsOwnFailure?: boolean;
}

async function poll<T>(
  path: string,
  parse: (text: string) => T,
  { pollMs = POLL_MS, showsOwnFailure, ...options }: Options,
  signal: AbortSignal,
  onChange: (live: Live<T>) => void,
): Promise<void> {
  const feed = showsOwnFailure ? undefined : new Feed();
  signal.addEventListener("abort", () => feed?.close());
  let live: Live<T> = {};
  let lastText: string | undefined;
  let lastTookMs = 0;
  while (!signal.aborted) {
    const due = refreshOrTimeout(pollMs);
    if (document.hidden && live.data !== undefined) {
      await due;
      continue;
    }
    const start = performance.now();
    feed?.asking();
    try {
      const text = await request(path, { ...options, signal });
      if (text !== lastText || live.error) live = { data: parse(text) };
      lastText = text;
    } catch (caught) {
      const error = asApiError(caught);
      live = { data: error.isRefusal ? undefined : live.data, error };
    }
    if (signal.aborted) return;
    feed?.answered(live.error);
    onChange(live);
    if (live.error && !live.error.isRefusal) {
      await sleep(RETRY_MS);
      continue;
    }
    // A costly answer is asked for less often, so that a page never takes much of the server's time. One slow answer
    // may only mean that the server stalled, so the cost is that of the quicker of the last two.
    const tookMs = performance.now() - start;
    const pauseMs = Math.min(MAX_PAUSE_MS, Math.max(MIN_PAUSE_MS, 8 * Math.min(tookMs, lastTookMs)));
    lastTookMs = tookMs;
    await Promise.all([due, sleep(pauseMs)]);
  }
}

function usePolled<T>(path: string | undefined, parse: (text: string) => T, options: Options): Live<T> {
  const asked = JSON.stringify([path, options.body]);
  const [state, setState] = useState<{ asked: string; live: Live<T> }>();
  useEffect(() => {
    if (path === undefined) return;
    const ending = new AbortController();
    poll(path, parse, options, ending.signal, (live) =>
      setState((old) => (old?.live === live ? old : { asked, live })),
    );
    return () => {
      ending.abort();
      setState(undefined);
    };
  }, [asked]);
  return state?.asked === asked ? state.live : {};
}

/** A route's JSON, kept current. If `path` is undefined, no request is made. */
export const useLive = <T>(path: string | undefined, options: Options = {}): Live<T> =>
  usePolled<T>(path, JSON.parse, options);

/** The same, for a route that answers with text. */
export const useLiveText = (path: string | undefined, options: Options = {}): Live<string> =>
  usePolled(path, String, options);

/** Refreshes the page whenever the server has a new event. */
export function useRefreshOnEvents(): void {
  const newest = useLiveText("events?follow=false&tail=1", { pollMs: NEWS_POLL_MS }).data;
  useEffect(refresh, [newest]);
}
