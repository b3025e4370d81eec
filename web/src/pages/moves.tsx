// How a move of a pod is going, whoever began it. A move starts a new pod, and stops the old one once that is healthy.

import { route } from "../api";
import { clock } from "../format";
import { useLive } from "../live";
import type { ClusterEvent, Deployment, Pod } from "../views";
import { useEvents } from "./events";
import { NodeLink, PodBadge, PodLink } from "./frame";
import { MAX_PODS } from "./PodList";

const RECENT_EVENTS = 200;

/** The new pod that is to take this one's place. */
export function useIncomingPod(pod?: Pod, deployment?: Deployment): Pod | undefined {
  // Pods are listed by replica, so this is the stretch of the list around its own.
  const offset = Math.max(0, (pod?.replica ?? 0) - MAX_PODS / 2);
  const path = deployment?.moving
    ? route`pods?deployment=${`${deployment.project}/${deployment.name}`}&offset=${offset}&limit=${MAX_PODS}`
    : undefined;
  return useLive<Pod[]>(path).data?.find(({ replaces }) => replaces === pod?.id);
}

function GivenUpMove({ pod }: { pod: Pod }) {
  const event = useEvents({ deployment: `${pod.project}/${pod.deployment}` }, RECENT_EVENTS)
    .data?.filter(({ type, message }) => type === "move_given_up" && message.includes(`${pod.id} stays on`))
    .at(-1);
  if (!event?.pod || !event.time) return null;
  return (
    <p class="notice bad" role="alert">
      A move to <NodeLink name={event.node ?? null} /> was given up at {clock(event.time)}: {event.message}. The new pod
      was <PodLink id={event.pod} />.
    </p>
  );
}

export function MoveProgress({ pod, incoming }: { pod: Pod; incoming?: Pod }) {
  if (incoming) {
    const reason = incoming.not_ready || incoming.reason;
    return (
      <p class="notice plain" role="status">
        <PodLink id={incoming.id} /> <PodBadge pod={incoming} /> is to take its place
        {incoming.node && ` on ${incoming.node}`}, once it {incoming.canary ? "is promoted" : "has stayed healthy"}.
        {reason && ` For now: ${reason}.`}
      </p>
    );
  }
  if (pod.replaces) {
    return (
      <p class="notice plain" role="status">
        It is to take the place of <PodLink id={pod.replaces} />.
      </p>
    );
  }
  return pod.state === "Running" ? <GivenUpMove pod={pod} /> : null;
}

/** Names the pod that has taken the place of the one whose events these are. */
export function Replacement({ events }: { events: ClusterEvent[] }) {
  const stop = events.find(({ type }) => type === "pod_stopping");
  const [, pod, node] = stop?.message.match(/(\S+) on (\S+) has taken its place$/) ?? [];
  if (!pod) return null;
  return (
    <p class="notice good" role="status">
      The move is done: <PodLink id={pod} /> took its place, on <NodeLink name={node ?? null} />.
    </p>
  );
}
