import { useState } from "preact/hooks";
import { Card, Search } from "../components/basics";
import { EventList } from "../components/EventList";
import { events } from "../live";
import { useStore } from "../store";
import { Heading } from "./frame";

export function EventsPage() {
  const [sought, setSought] = useState("");
  const recent = useStore(events).filter((event) =>
    Object.values(event).join(" ").toLowerCase().includes(sought.trim().toLowerCase()),
  );
  return (
    <>
      <Heading title="Events" />
      <Card title="The latest" tools={<Search label="Any word" value={sought} onChange={setSought} />}>
        <EventList events={recent} pageSize={30} />
      </Card>
    </>
  );
}
