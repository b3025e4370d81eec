import { Card, Meter } from "../components/basics";
import { Table } from "../components/Table";
import { age, amount, count, percent } from "../format";
import { useLive } from "../live";
import type { Project, Waiting } from "../views";
import { DeploymentLink, Heading, LoadingOrError } from "./frame";

const MOST_LISTED = 200;

const listed = (amounts: Project["quota"]): string =>
  Object.entries(amounts)
    .map(([resource, n]) => (resource === "gpu" ? `${n} GPU` : amount(resource, n)))
    .join(", ") || "–";

const why = ({ kept_on, reason }: Waiting): string =>
  kept_on.length > 0 ? `Room is kept for it on ${kept_on.join(", ")}; ${reason}` : reason;

export function QueuePage() {
  const queue = useLive<Waiting[]>(`queue?limit=${MOST_LISTED}`);
  const projects = useLive<Project[]>("projects");
  return (
    <>
      <Heading title="Queue" />
      <Card title={queue.data?.length === MOST_LISTED ? `The first ${MOST_LISTED} that wait` : "Waiting"}>
        {queue.data ? (
          <Table
            label="Waiting"
            rows={queue.data}
            empty="Nothing waits."
            columns={[
              { title: "#", cell: (entry) => entry.position, look: "number" },
              { title: "Deployment", cell: (entry) => <DeploymentLink project={entry.project} name={entry.name} /> },
              { title: "Priority", cell: (entry) => entry.priority, look: "number minor" },
              { title: "Pending", cell: (entry) => count(entry.pending), look: "number" },
              { title: "Waited", cell: (entry) => age(entry.waiting_seconds), look: "number" },
              { title: "Why", cell: why, look: "wide minor" },
            ]}
          />
        ) : (
          <LoadingOrError live={queue} />
        )}
      </Card>
      <Card title="Projects">
        <Table
          label="Projects"
          rows={projects.data ?? []}
          empty="No projects."
          columns={[
            { title: "Project", cell: (project) => project.name },
            { title: "Weight", cell: (project) => project.weight, look: "number minor" },
            { title: "Share", cell: (project) => percent(project.share), look: "number" },
            {
              title: "Tick: fair share",
              cell: (project) => <Meter share={project.share} mark={project.fair_share} />,
              look: "bar",
            },
            { title: "Reserved", cell: (project) => listed(project.reserved), look: "minor" },
            { title: "Guarantee", cell: (project) => listed(project.guarantee), look: "minor" },
            { title: "Quota", cell: (project) => listed(project.quota), look: "minor" },
          ]}
        />
      </Card>
    </>
  );
}
