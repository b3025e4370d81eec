export const count = (n: number): string => n.toLocaleString("en");
export const counted = (n: number, noun: string): string => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
export const percent = (share: number): string => `${Math.round(share * 100)}%`;
export const sum = (numbers: Iterable<number>): number => [...numbers].reduce((total, n) => total + n, 0);
const rounded = (n: number): string => String(Number(n.toPrecision(3)));

export const byName = new Intl.Collator("en", { numeric: true }).compare;

/** `project/name`, or the name alone in the default project. */
export const qualified = (project: string, name: string): string =>
  project === "default" ? name : `${project}/${name}`;

export function amount(resource: string, n: number): string {
  if (resource === "cpu") return `${rounded(n)} ${n === 1 ? "core" : "cores"}`;
  if (resource === "network") return `${count(Math.round(n / 1e6))} Mbit/s`;
  if (resource !== "memory" && resource !== "disk") return count(n);
  const power = Math.min(4, Math.floor(Math.log2(Math.max(n, 1)) / 10));
  return `${rounded(n / 1024 ** power)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

export function microseconds(us: number): string {
  if (us >= 1e6) return `${rounded(us / 1e6)} s`;
  return us >= 1e3 ? `${rounded(us / 1e3)} ms` : `${rounded(us)} µs`;
}

/** An age in a single unit, such as `5m` or `3d`. */
export function age(seconds: number): string {
  if (seconds < 120) return `${seconds}s`;
  if (seconds < 7200) return `${Math.floor(seconds / 60)}m`;
  return seconds < 172_800 ? `${Math.floor(seconds / 3600)}h` : `${Math.floor(seconds / 86_400)}d`;
}

/** A duration as scenarios write it: `1h2m30s`. */
export function span(seconds: number): string {
  const parts = {
    h: Math.floor(seconds / 3600),
    m: Math.floor(seconds / 60) % 60,
    s: Number((seconds % 60).toFixed(3)),
  };
  return (
    Object.entries(parts)
      .map(([unit, n]) => (n > 0 ? `${n}${unit}` : ""))
      .join("") || "0s"
  );
}

/** A time in the user's time zone, with the date unless that is today. */
export function clock(time: string): string {
  const date = new Date(time);
  const day = date.toDateString() === new Date().toDateString() ? "" : `${date.toLocaleDateString("sv")} `;
  return day + date.toLocaleTimeString("en-GB");
}
