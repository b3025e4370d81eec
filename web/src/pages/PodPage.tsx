import { useContext, useState } from "preact/hooks";
import { route } from "../api";
import { Badge, Card, Empty, Notice } from "../components/basics";
import { EventList } from "../components/EventList";
import { Ranking } from "../components/Ranking";
import { Refusals } from "../components/Refusals";
import { age, clock, counted, microseconds } from "../format";
import { events, useLive } from "../live";
import { useStore } from "../store";
import type { Pod, PodExplained } from "../views";
import { Migrate } from "./actions";
import { DeploymentLink, Heading, LoadingOrError, NodeLink, ServerStatus } from "./frame";
import { Logs } from "./Logs";

function WhyHere({ answer: { decision, explanation, recorded } }: { answer: PodExplained }) {
  return (
    <Card title="Why here?">
      {explanation && !recorded && (
        <Notice tone="plain">The history has no ranking for this pod. This is how the nodes would rank now.</Notice>
      )}
      {explanation ? (
        <Ranking explanation={explanation} />
      ) : (
        <Empty>No ranking was kept. In single mode nothing is scored.</Empty>
      )}
      {decision && (
        <p class="hint">
          Placed at {clock(decision.time)} ({decision.cause}), in {microseconds(decision.duration_us)}.
        </p>
      )}
    </Card>
  );
}

function TasksAndLogs({ pod }: { pod: Pod }) {
  const [shown, setShown] = useState("");
  return (
    <>
      {pod.tasks.length > 0 && (
        <Card title="Tasks">
          {pod.tasks.map((task) => (
            <p key={task.name}>
              <strong>{task.name}</strong> <Badge>{task.state}</Badge> {counted(task.restarts, "restart")}
              {task.reason && `; ${task.reason}`}
            </p>
          ))}
        </Card>
      )}
      <Card title="Logs">
        {pod.tasks.length > 0 && (
          <select aria-label="Whose output" value={shown} onChange={(event) => setShown(event.currentTarget.value)}>
            <option value="">The main program</option>
            {pod.tasks.map((task) => (
              <option key={task.name}>{task.name}</option>
            ))}
          </select>
        )}
        <Logs key={shown} pod={pod.id} task={shown} />
      </Card>
    </>
  );
}

export function PodPage({ id }: { id: string }) {
  const live = useLive<PodExplained>(route`pods/${id}/explain`);
  const recent = useStore(events).filter((event) => event.pod === id);
  const single = useContext(ServerStatus)?.mode === "single";
  const answer = live.data;
  const pod = answer?.pod;
  return (
    <>
      <Heading kind="Pod" title={id} tools={pod?.node && !single && <Migrate pod={pod} />}>
        {pod && <Badge>{pod.state}</Badge>}
        {pod?.canary && <Badge>canary</Badge>}
      </Heading>
      {answer && pod ? (
        <>
          <p class="lead">
            Replica {pod.replica} of <DeploymentLink project={pod.project} name={pod.deployment} />, version{" "}
            {pod.version}
            {pod.node && (
              <>
                , on <NodeLink name={pod.node} />
              </>
            )}
            ; {age(pod.age_seconds)} old, with {counted(pod.restarts, "restart")}.
            {Object.entries(pod.ports).map(([port, host]) => ` Port ${port} is the node's ${host}.`)}
            {pod.gpus.length > 0 && ` It is on GPU ${pod.gpus.join(", ")}.`}
          </p>
          {answer.pending ? (
            <Card title="Why pending?">
              <Refusals shortage={answer.pending} />
            </Card>
          ) : (
            <>
              <Notice tone={pod.healthy ? "plain" : "warn"}>{pod.reason}</Notice>
              <WhyHere answer={answer} />
              <TasksAndLogs key={pod.id} pod={pod} />
            </>
          )}
        </>
      ) : live.error?.status === 404 && recent.length > 0 ? (
        <>
          <Notice tone="plain">This pod is gone. Its node keeps its output for a while.</Notice>
          <Card title="Logs">
            <Logs pod={id} />
          </Card>
        </>
      ) : (
        <LoadingOrError live={live} />
      )}
      {recent.length > 0 && (
        <Card title="Events">
          <EventList events={recent} />
        </Card>
      )}
    </>
  );
}
