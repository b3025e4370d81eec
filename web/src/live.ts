// Keeps pages current. A page reloads its data on each server event, and also polls slowly, since a change in measured
// use causes no event.

import { useEffect, useState } from "preact/hooks";
import { ApiError, follow, get } from "./api";
import { Store } from "./store";
import type { ClusterEvent } from "./views";

const MAX_EVENTS = 2000;
const POLL_MS = 5000;
const MIN_PAUSE_MS = 400;

/** The most recent events, oldest first. */
export const events = new Store<ClusterEvent[]>([]);
export const connected = new Store(true);

export const sleep = (ms: number) => new Promise((done) => setTimeout(done, ms));

export async function followEvents(signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    let unread = "";
    // Each connection starts afresh, as the server behind it may have been restored or replaced.
    let known: ClusterEvent[] = [];
    await follow(`events?tail=${MAX_EVENTS}`, { signal }, (text) => {
      connected.set(true);
      const lines = (unread + text).split("\n");
      unread = lines.pop() ?? "";
      const fresh = lines.filter((line) => line.startsWith("data: ")).map((line) => JSON.parse(line.slice(6)));
      if (fresh.length > 0) known = known.concat(fresh).slice(-MAX_EVENTS);
      events.set(known);
    }).catch(() => {});
    if (!signal.aborted) connected.set(false);
    await sleep(1000);
  }
}

/** Calls `wake` at the next event, or when the poll is due. */
function onEventOrPoll(wake: () => void): void {
  const end = () => {
    clearTimeout(timer);
    stop();
    wake();
  };
  const timer = setTimeout(end, POLL_MS);
  const stop = events.listen(end);
}

export interface Live<T> {
  /** The last successful reply. It is kept while the server is unreachable. */
  data?: T;
  error?: ApiError;
}

/** A route's reply, kept current. If `path` is undefined, no request is made. */
export function useLive<T>(path: string | undefined): Live<T> {
  const [state, setState] = useState<Live<T> & { path?: string }>({});
  useEffect(() => {
    if (path === undefined) return;
    const ending = new AbortController();
    const { signal } = ending;
    (async () => {
      let data: T | undefined;
      while (!signal.aborted) {
        const start = performance.now();
        const news = new Promise<void>(onEventOrPoll);
        let error: ApiError | undefined;
        try {
          if (!document.hidden || data === undefined) data = await get<T>(path, signal);
        } catch (caught) {
          error = caught instanceof ApiError ? caught : new ApiError(0, "The server's answer was cut short.");
          if (error.status >= 400 && error.status < 500) data = undefined;
        }
        if (!signal.aborted) setState({ path, data, error });
        // A costly answer is asked for less often, so that a page never takes much of the server's time.
        await Promise.all([news, sleep(Math.max(MIN_PAUSE_MS, 8 * (performance.now() - start)))]);
      }
    })();
    return () => ending.abort();
  }, [path]);
  return state.path === path ? state : {};
}
