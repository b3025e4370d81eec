// A deployment's counts as the pages word them. `replicas` is only what the spec asks for: a stopped deployment has none
// of them, and a batch that was scaled down keeps the successes of the replicas that it had.

import { count, counted, qualified } from "../format";
import type { Deployment } from "../views";

const finishedOf = (d: Deployment): number => Math.min(d.succeeded, d.replicas);

/** How many of its replicas have reached each step. */
export function rolloutSteps(d: Deployment): [title: string, replicas: number][] {
  const finished: [string, number] = ["Finished", finishedOf(d)];
  if (d.stopped) return d.kind === "batch" && d.replicas > 0 ? [finished] : [];
  if (d.replicas === 0) return [];
  const within = (replicas: number) => Math.max(0, Math.min(replicas, d.replicas));
  const steps: [string, number][] = [
    ["Placed", within(d.replicas - d.pending)],
    // `updated` counts the replicas that would have the version if they were placed.
    [`At version ${d.version}`, within(d.updated - d.pending)],
  ];
  if (d.kind !== "batch") steps.push(["Healthy", within(d.healthy)]);
  if (d.kind === "batch" || d.succeeded > 0) steps.push(finished);
  return steps;
}

/** What the steps alone would leave unsaid. */
export function noteOnCounts(d: Deployment): string {
  const surplus = d.succeeded - finishedOf(d);
  return [
    d.stopped && `It is stopped. \`berth start ${qualified(d.project, d.name)}\` starts it again.`,
    !d.stopped && d.replicas === 0 && "It has no replicas.",
    surplus > 0 && `${count(surplus)} more finished before it was scaled down to ${count(d.replicas)}.`,
    d.failed > 0 && `${counted(d.failed, "replica")} failed for good.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function replicasInWords(d: Deployment): string {
  if (d.runs) return counted(d.runs.length, "run");
  const outOfAll = (replicas: number, state: string) => `${count(replicas)} of ${count(d.replicas)} ${state}`;
  if (d.kind === "batch" || (d.succeeded > 0 && d.running === 0)) return outOfAll(finishedOf(d), "finished");
  return d.stopped || d.replicas === 0 ? "none" : outOfAll(d.healthy, "healthy");
}
