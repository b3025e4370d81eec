// The part of the URL after `#`: a path that names the page, and a query with the page's settings. Being there, they
// survive Back and a reload, and can be sent to someone.

import { Store, useStore } from "./store";

const hash = new Store(location.hash);
addEventListener("hashchange", () => hash.set(location.hash));

function split(text: string): [path: string, settings: URLSearchParams] {
  const [path = "", ...query] = text.split("?");
  return [path, new URLSearchParams(query.join("?"))];
}

export const usePath = (): string => split(useStore(hash))[0];

function setSetting(name: string, value: string | undefined): void {
  const [path, settings] = split(hash.value);
  if (value === undefined) settings.delete(name);
  else settings.set(name, value);
  const query = settings.toString();
  hash.set(`${path || "#/"}${query && `?${query}`}`);
  try {
    history.replaceState(null, "", hash.value);
  } catch {
    // A sandboxed frame refuses this. The setting then lasts only for the page.
  }
}

/** Like `useState`, for text that is kept in the URL. A change adds no step to the browser's history. */
export function useSetting(name: string, usual = ""): [string, (value: string) => void] {
  const value = split(useStore(hash))[1].get(name) ?? usual;
  return [value, (next) => setSetting(name, next === usual ? undefined : next)];
}
