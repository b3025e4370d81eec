import { persistentStore, Store } from "./store";

const system = matchMedia("(prefers-color-scheme: dark)");
const chosen = persistentStore("localStorage", "berth-theme");

/** Whether the dark theme is on. It follows the system until the user chooses a theme. */
export const dark = new Store(chosen.value ? chosen.value === "dark" : system.matches);

export function toggleTheme(): void {
  dark.set(!dark.value);
  chosen.set(dark.value === system.matches ? "" : dark.value ? "dark" : "light");
}

export function applyTheme(): void {
  const apply = () => document.documentElement.classList.toggle("dark", dark.value);
  apply();
  dark.listen(apply);
  system.addEventListener("change", () => chosen.value || dark.set(system.matches));
}
