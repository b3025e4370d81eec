import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import { percent } from "../format";
import { useStore } from "../store";
import { dark, toggleTheme } from "../theme";

export type Tone = "good" | "warn" | "bad" | "plain";

const GOOD = ["Running", "Ready", "Succeeded", "healthy", "finished", "scheduled", "on request", "done"];
const BAD = ["Failed", "Dead", "CrashLoopBackoff", "crashing", "failed", "update failed"];
const NEUTRAL = ["open", "server only", "Stopped", "stopped"];

export function Badge({ children: state }: { children: string }) {
  const tone = GOOD.includes(state) ? "good" : BAD.includes(state) ? "bad" : NEUTRAL.includes(state) ? "plain" : "warn";
  return <span class={`badge ${tone}`}>{state}</span>;
}

export function Card({
  title,
  tools,
  children,
}: {
  title: string;
  tools?: ComponentChildren;
  children: ComponentChildren;
}) {
  const id = useId();
  return (
    <section class="card" aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        <div class="tools">{tools}</div>
      </header>
      {children}
    </section>
  );
}

export function Figures({ children }: { children: ComponentChildren }) {
  return <dl class="figures">{children}</dl>;
}

export function Figure({ label, value, note, tone }: { label: string; value: string; note?: string; tone?: Tone }) {
  return (
    <div class={tone}>
      <dt>{label}</dt>
      <dd class="value">{value}</dd>
      {note && <dd class="note">{note}</dd>}
    </div>
  );
}

/** A bar filled to `share`, with an optional tick at `mark`. Both run from 0 to 1. */
export function Meter({ share, mark, tone }: { share: number; mark?: number; tone?: Tone }) {
  const clamped = (n: number) => `${Math.max(0, Math.min(1, n || 0)) * 100}%`;
  return (
    <span class={`meter ${tone ?? ""}`} role="img" aria-label={percent(share || 0)}>
      <span class="fill" style={{ width: clamped(share) }} />
      {mark !== undefined && <span class="mark" style={{ left: clamped(mark) }} />}
    </span>
  );
}

/** Text between backticks is shown as code. */
export function Sentence({ children }: { children: string }) {
  return <>{children.split("`").map((part, i) => (i % 2 ? <code>{part}</code> : part))}</>;
}

/** Shows a message, as a Sentence. An empty one takes no room. */
export function Notice({ tone, children }: { tone: Tone; children: string }) {
  if (!children) return null;
  return (
    <p class={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <Sentence>{children.replace(/^the(re)? /, "The$1 ")}</Sentence>
    </p>
  );
}

export function Empty({ children }: { children: ComponentChildren }) {
  return <p class="empty">{children}</p>;
}

export function Choice(props: {
  label: string;
  value: string;
  options: string[];
  none?: string;
  onChange: (value: string) => void;
}) {
  const id = useId();
  return (
    <span class="field">
      <label for={id}>{props.label}</label>
      <select id={id} value={props.value} onChange={(event) => props.onChange(event.currentTarget.value)}>
        {props.none && <option value="">{props.none}</option>}
        {props.options.map((option) => (
          <option key={option} value={option}>
            {option}
          </option>
        ))}
      </select>
    </span>
  );
}

export function Search({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange: (value: string) => void;
}) {
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={value}
      onInput={(event) => onChange(event.currentTarget.value)}
    />
  );
}

export function TopBar({ children, end }: { children?: ComponentChildren; end?: ComponentChildren }) {
  const isDark = useStore(dark);
  return (
    <header class="top">
      <span class="brand">Berth</span>
      {children}
      <div class="tools">
        {end}
        <button type="button" class="quiet" onClick={toggleTheme}>
          {isDark ? "Light" : "Dark"} theme
        </button>
      </div>
    </header>
  );
}
