import { Card, Search } from "../components/basics";
import { EventList, subjectOf } from "../components/EventList";
import { useSearch } from "../search";
import type { ClusterEvent } from "../views";
import { EventsLimit, useEvents } from "./events";
import { Heading, LoadingOrError } from "./frame";

const textsOf = (event: ClusterEvent) => [
  subjectOf(event),
  event.type,
  event.message,
  event.project,
  event.node,
  event.by,
];

export function EventsPage() {
  const live = useEvents({});
  const search = useSearch();
  return (
    <>
      <Heading title="Events" />
      <Card title="The latest" tools={<Search label="Any words" {...search.field} />}>
        {live.data ? (
          <EventList events={search.filter(live.data, textsOf)} pageSize={30} paging={search.paging} />
        ) : (
          <LoadingOrError live={live} />
        )}
        <EventsLimit events={live.data ?? []} />
      </Card>
    </>
  );
}
