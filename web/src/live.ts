// Keeps pages current: the server's events say when to ask again, and a slow poll catches measured use, which has none.

import { useEffect, useState } from "preact/hooks";
import { follow, get, Refusal } from "./api";
import { Store } from "./store";
import type { ClusterEvent } from "./views";

const MOST_EVENTS = 2000;
const POLL_MS = 5000;
const LEAST_PAUSE_MS = 400;

/** The latest, oldest first. */
export const events = new Store<ClusterEvent[]>([]);
export const connected = new Store(true);

export const sleep = (ms: number) => new Promise((done) => setTimeout(done, ms));

export async function followEvents(signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    let unread = "";
    // Each connection starts afresh, as the server behind it may have been restored or replaced.
    let known: ClusterEvent[] = [];
    await follow(`events?tail=${MOST_EVENTS}`, { signal }, (text) => {
      connected.set(true);
      const lines = (unread + text).split("\n");
      unread = lines.pop() ?? "";
      const fresh = lines.filter((line) => line.startsWith("data: ")).map((line) => JSON.parse(line.slice(6)));
      if (fresh.length > 0) known = known.concat(fresh).slice(-MOST_EVENTS);
      events.set(known);
    }).catch(() => {});
    if (!signal.aborted) connected.set(false);
    await sleep(1000);
  }
}

/** Calls `wake` at the next event, or when the poll is due. */
function onNews(wake: () => void): void {
  const end = () => {
    clearTimeout(timer);
    stop();
    wake();
  };
  const timer = setTimeout(end, POLL_MS);
  const stop = events.listen(end);
}

export interface Live<T> {
  /** The last good answer, which stays while the server is away. */
  data?: T;
  error?: Refusal;
}

/** The answer of a route, kept current. With no route it asks nothing. */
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
        const news = new Promise<void>(onNews);
        let error: Refusal | undefined;
        try {
          if (!document.hidden || data === undefined) data = await get<T>(path, signal);
        } catch (caught) {
          error = caught instanceof Refusal ? caught : new Refusal(0, "The server's answer was cut short.");
          if (error.status >= 400 && error.status < 500) data = undefined;
        }
        if (!signal.aborted) setState({ path, data, error });
        // A costly answer is asked for less often, so that a page never takes much of the server's time.
        await Promise.all([news, sleep(Math.max(LEAST_PAUSE_MS, 8 * (performance.now() - start)))]);
      }
    })();
    return () => ending.abort();
  }, [path]);
  return state.path === path ? state : {};
}
