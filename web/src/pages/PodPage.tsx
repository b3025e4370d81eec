import { useContext } from "preact/hooks";
import { useSetting } from "../address";
import { type ApiError, deploymentRoute, route } from "../api";
import { Badge, Card, Empty, Figure, Figures, Notice } from "../components/basics";
import { Ranking } from "../components/Ranking";
import { Refusals } from "../components/Refusals";
import { age, amount, clock, count, counted, microseconds } from "../format";
import { useLive } from "../live";
import type { ClusterEvent, DeploymentInFull, Pod, PodExplained } from "../views";
import { Migrate } from "./actions/Migrate";
import { EventsCard, useEvents } from "./events";
import { DeploymentLink, Heading, LoadingOrError, NodeLink, PodBadge, ServerStatus } from "./frame";
import { Logs, useOutput } from "./Logs";
import { MoveProgress, Replacement, useIncomingPod } from "./moves";

function WhyHere({ answer: { decision, explanation, recorded }, kind }: { answer: PodExplained; kind?: string }) {
  const single = useContext(ServerStatus)?.mode === "single";
  return (
    <Card title="Why here?">
      {explanation && !recorded && (
        <Notice tone="plain">The history has no ranking for this pod. This is how the nodes would rank now.</Notice>
      )}
      {explanation ? (
        <Ranking explanation={explanation} />
      ) : kind === "system" ? (
        <p>A system deployment has a pod on every node that its rules allow.</p>
      ) : single ? (
        <p>The server is in single mode, so it runs every pod itself.</p>
      ) : (
        <Empty>No ranking was kept.</Empty>
      )}
      {decision && (
        <p class="hint">
          Placed at {clock(decision.time)} ({decision.cause}), in {microseconds(decision.duration_us)}.
        </p>
      )}
    </Card>
  );
}

function Facts({ pod }: { pod: Pod }) {
  return (
    <Figures>
      <Figure label="Age" value={age(pod.age_seconds)} />
      <Figure label="Restarts" value={count(pod.restarts)} />
      {pod.use && <Figure label="CPU in use" value={amount("cpu", pod.use.cpu)} />}
      {pod.use && <Figure label="Memory in use" value={amount("memory", pod.use.memory)} />}
      {Object.entries(pod.ports).map(([port, host]) => (
        <Figure key={port} label={`Node's port for ${port}`} value={String(host)} />
      ))}
      {pod.gpus.length > 0 && <Figure label="On GPU" value={pod.gpus.join(", ")} />}
    </Figures>
  );
}

function TasksAndLogs({ pod }: { pod: Pod }) {
  const [shown, setShown] = useSetting("task");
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

/** The server has no record of the pod. Its events and its output are kept apart from that, and from each other. */
function GonePod({ id, events, notFound }: { id: string; events?: ClusterEvent[]; notFound: ApiError }) {
  const output = useOutput(id, "", 0);
  if (!events || (output.data === undefined && !output.error)) return <Empty>Loading…</Empty>;
  if (events.length === 0 && output.error?.isRefusal) return <Notice tone="bad">{notFound.message}</Notice>;
  return (
    <>
      <Notice tone="plain">This pod is gone. Its node keeps its output for a while.</Notice>
      <Replacement events={events} />
      <Card title="Logs">
        <Logs pod={id} />
      </Card>
    </>
  );
}

export function PodPage({ id }: { id: string }) {
  const live = useLive<PodExplained>(route`pods/${id}/explain`);
  const answer = live.data;
  const pod = answer?.pod;
  const events = useEvents({ pod: pod?.id ?? id });
  const deployment = useLive<DeploymentInFull>(
    pod && deploymentRoute({ project: pod.project, name: pod.deployment }),
  ).data;
  const incoming = useIncomingPod(pod, deployment);
  return (
    <>
      <Heading
        kind="Pod"
        title={id}
        tools={pod && deployment && !incoming && !pod.replaces && <Migrate pod={pod} deployment={deployment} />}
      >
        {pod && <PodBadge pod={pod} />}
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
            .
          </p>
          <MoveProgress pod={pod} incoming={incoming} />
          <Replacement events={events.data ?? []} />
          {answer.pending ? (
            <Card title="Why pending?">
              <Refusals shortage={answer.pending} />
            </Card>
          ) : (
            <>
              <Notice tone={pod.healthy ? "plain" : "warn"}>{pod.reason}</Notice>
              <WhyHere answer={answer} kind={deployment?.kind} />
              <Facts pod={pod} />
              <TasksAndLogs key={pod.id} pod={pod} />
            </>
          )}
        </>
      ) : live.error?.status === 404 ? (
        <GonePod id={id} events={events.data} notFound={live.error} />
      ) : (
        <LoadingOrError live={live} />
      )}
      {Boolean(events.data?.length) && <EventsCard live={events} />}
    </>
  );
}
