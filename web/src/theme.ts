import { remembered, Store } from "./store";

const system = matchMedia("(prefers-color-scheme: dark)");
const chosen = remembered("localStorage", "berth-theme");

/** The system's choice, until the user makes another. */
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
