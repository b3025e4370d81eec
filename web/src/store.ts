import { useEffect, useState } from "preact/hooks";

/** An observable value. Components subscribe to it with `useStore`. */
export class Store<T> {
  private readonly listeners = new Set<() => void>();

  constructor(public value: T) {}

  set(value: T): void {
    if (Object.is(value, this.value)) return;
    this.value = value;
    for (const listener of [...this.listeners]) listener();
  }

  /** Returns a function that removes the listener. */
  listen(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }
}

export function useStore<T>(store: Store<T>): T {
  const [, setSeen] = useState(store.value);
  useEffect(() => {
    setSeen(store.value);
    return store.listen(() => setSeen(store.value));
  }, [store]);
  return store.value;
}

/** A store that is saved in the browser's storage. In a sandboxed frame, which has none, it lasts only for the page. */
export function persistentStore(storage: "localStorage" | "sessionStorage", key: string): Store<string> {
  const store = new Store("");
  try {
    store.set(window[storage].getItem(key) ?? "");
    store.listen(() => window[storage].setItem(key, store.value));
  } catch {}
  return store;
}
