import { useEffect, useState } from "preact/hooks";
import { Card } from "../components/basics";
import { toneOf } from "../components/EventList";
import { count, span } from "../format";
import type { ClusterEvent } from "../views";
import type { Point } from "./replay";

const WIDTH = 1000;
const HEIGHT = 100;
/** A replay lasts about REPLAY_MS, as long as each frame's time stays within FRAME_MS. */
const REPLAY_MS = 20_000;
const FRAME_MS = { least: 50, most: 900 };

interface Props {
  points: Point[];
  events: ClusterEvent[];
  subject: string;
  frame: number;
  onFrame: (frame: number) => void;
}

/** Healthy pods over time, with the controls that move through the moments at which something happened. */
export function Timeline({ points, events, subject, frame, onFrame }: Props) {
  const [playing, setPlaying] = useState(false);
  const last = points.length - 1;
  useEffect(() => {
    if (!playing) return;
    if (frame >= last) return setPlaying(false);
    const timer = setTimeout(
      () => onFrame(frame + 1),
      Math.min(FRAME_MS.most, Math.max(FRAME_MS.least, REPLAY_MS / last)),
    );
    return () => clearTimeout(timer);
  }, [playing, frame, last, onFrame]);

  const end = points.at(-1)?.at || 1;
  const now = points[frame];
  const top = Math.max(1, ...points.flatMap((point) => [point.running, point.replicas]));
  const x = (at: number) => (at / end) * WIDTH;
  const steps = (side: "running" | "replicas") =>
    `M0 ${HEIGHT}${points.map((point) => `H${x(point.at)}V${HEIGHT - (point[side] / top) * (HEIGHT - 12)}`).join("")}`;
  const marked = events.filter((event) => event.type === "scenario" || (!event.pod && toneOf(event) === "bad"));
  const marks = new Map(
    marked.map((event) => [Math.round(x(event.at ?? 0)), event.type === "scenario" ? "scripted" : "bad"]),
  );
  const seek = ({ clientX, currentTarget, buttons }: PointerEvent & { currentTarget: Element }) => {
    const box = currentTarget.getBoundingClientRect();
    const distances = points.map(({ at }) => Math.abs(at - ((clientX - box.left) / box.width) * end));
    if (buttons) onFrame(distances.indexOf(Math.min(...distances)));
  };
  const play = () => {
    if (!playing && frame === last) onFrame(0);
    setPlaying(!playing);
  };
  return (
    <Card
      title="Timeline"
      tools={
        <output>{`At ${span(now?.at ?? 0)}: ${count(now?.running ?? 0)} of ${count(now?.replicas ?? 0)} pods ${subject && `of ${subject} `}healthy`}</output>
      }
    >
      <svg
        class="timeline"
        viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
        preserveAspectRatio="none"
        role="img"
        aria-label="Healthy pods over time"
        onPointerDown={seek}
        onPointerMove={seek}
      >
        <path class="running" d={`${steps("running")}V${HEIGHT}Z`} />
        <path class="wanted" d={steps("replicas")} />
        {[...marks].map(([at, kind]) => (
          <path key={at} class={kind} d={`M${at} 0V8`} />
        ))}
        <path class="now" d={`M${x(now?.at ?? 0)} 0V${HEIGHT}`} />
      </svg>
      <div class="axis hint">
        <span>0s</span>
        <span>Filled: healthy. Dashed: wanted. Ticks: the scenario's events, and in red, failures.</span>
        <span>{span(end)}</span>
      </div>
      <div class="tools">
        <button type="button" class="primary play" onClick={play}>
          {playing ? "Pause" : "Play"}
        </button>
        <input
          type="range"
          class="wide"
          aria-label="Moment"
          aria-valuetext={span(now?.at ?? 0)}
          min={0}
          max={last}
          value={frame}
          onInput={(event) => onFrame(event.currentTarget.valueAsNumber)}
        />
        <span class="hint">
          moment {frame + 1} of {last + 1}
        </span>
      </div>
    </Card>
  );
}
