import { clock, qualified, span } from "../format";
import type { ClusterEvent } from "../views";
import type { Tone } from "./basics";
import { type Paging, Table } from "./Table";

export const subjectOf = (event: ClusterEvent): string =>
  event.pod ?? (event.deployment ? qualified(event.project ?? "default", event.deployment) : (event.node ?? ""));

export function toneOf({ type }: ClusterEvent): Tone {
  if (/dead|failed|crashed|missing|refused/.test(type)) return "bad";
  if (/not_ready|pending|blocked|given_up|preempted|hold|reverting/.test(type)) return "warn";
  return /healthy|completed|ready|succeeded|_met/.test(type) ? "good" : "plain";
}

/** Takes events oldest first, and shows them newest first. */
export function EventList({
  events,
  pageSize = 10,
  paging,
}: {
  events: ClusterEvent[];
  pageSize?: number;
  paging?: Paging;
}) {
  return (
    <Table
      label="Events"
      rows={[...events].reverse()}
      pageSize={pageSize}
      paging={paging}
      empty="No events."
      columns={[
        { title: "Time", cell: (event) => (event.time ? clock(event.time) : span(event.at ?? 0)) },
        { title: "Event", cell: (event) => <span class={`badge ${toneOf(event)}`}>{event.type}</span>, look: "minor" },
        {
          title: "What happened",
          cell: (event) => (
            <>
              <strong>{subjectOf(event)}</strong> {event.message}
              {event.by && <span class="hint"> · by {event.by}</span>}
            </>
          ),
          look: "wide",
        },
      ]}
    />
  );
}
