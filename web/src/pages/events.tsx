import { Card } from "../components/basics";
import { EventList } from "../components/EventList";
import { count } from "../format";
import { type Live, useLive } from "../live";
import type { ClusterEvent } from "../views";
import { LoadingOrError } from "./frame";

const MAX_EVENTS = 2000;

/** The latest events that pass the filter, oldest first. A deployment is named as `project/name`. */
export function useEvents(
  filter: { deployment?: string; pod?: string; node?: string },
  most = MAX_EVENTS,
): Live<ClusterEvent[]> {
  const conditions = Object.entries(filter).map(([key, value]) => `&${key}=${encodeURIComponent(value)}`);
  return useLive(`events?follow=false&tail=${most}${conditions.join("")}`);
}

export function EventsLimit({ events }: { events: ClusterEvent[] }) {
  return events.length < MAX_EVENTS ? null : (
    <p class="hint">
      Only the last {count(MAX_EVENTS)} are here. <code>berth events</code> lists all that the server keeps.
    </p>
  );
}

export function EventsCard({ live }: { live: Live<ClusterEvent[]> }) {
  return (
    <Card title="Events">
      {live.data ? <EventList events={live.data} /> : <LoadingOrError live={live} />}
      <EventsLimit events={live.data ?? []} />
    </Card>
  );
}
