import { useEffect, useState } from "preact/hooks";

/** A value that components follow. */
export class Store<T> {
  private readonly listeners = new Set<() => void>();

  constructor(public value: T) {}

  set(value: T): void {
    if (Object.is(value, this.value)) return;
    this.value = value;
    for (const listener of [...this.listeners]) listener();
  }

  /** Returns what ends the listening. */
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

/** Text that outlasts the page, where the browser allows that; it does not in a sandboxed frame. */
export function remembered(storage: "localStorage" | "sessionStorage", key: string): Store<string> {
  const store = new Store("");
  try {
    store.set(window[storage].getItem(key) ?? "");
    store.listen(() => window[storage].setItem(key, store.value));
  } catch {}
  return store;
}
