import { Store } from "./store";

const system = matchMedia("(prefers-color-scheme: dark)");
const chosen = () => localStorage.getItem("berth-theme");

/** The system's choice, until the user makes one. */
export const dark = new Store(chosen() ? chosen() === "dark" : system.matches);

export function toggleTheme(): void {
  dark.set(!dark.value);
  if (dark.value === system.matches) localStorage.removeItem("berth-theme");
  else localStorage.setItem("berth-theme", dark.value ? "dark" : "light");
}

export function applyTheme(): void {
  const apply = () => document.documentElement.classList.toggle("dark", dark.value);
  apply();
  dark.listen(apply);
  system.addEventListener("change", () => chosen() || dark.set(system.matches));
}
