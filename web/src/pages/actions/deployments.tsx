import { useState } from "preact/hooks";
import { deploymentRoute } from "../../api";
import { Notice } from "../../components/basics";
import { Table } from "../../components/Table";
import { count, counted, qualified } from "../../format";
import type { ClusterEvent, Deployment, SpecChange } from "../../views";
import { SpecChanges } from "../SpecChanges";
import { ActButton } from "./ActButton";
import { DryRunButton } from "./DryRunButton";

/** The deployment as it would be, and what would happen at once. */
type Plan = Deployment & { events: ClusterEvent[] };

const nameOf = (deployment: Deployment) => qualified(deployment.project, deployment.name);

function PodChanges({ plan }: { plan: Plan }) {
  const rows = plan.events.filter((event) => event.type === "pod_placed" || event.type === "pod_stopping");
  const starts = rows.filter((event) => event.type === "pod_placed").length;
  return (
    <>
      {plan.unplaced > 0 && (
        <Notice tone="warn">{`${counted(plan.unplaced, "replica")} would be pending: ${plan.reason}`}</Notice>
      )}
      {rows.length > 0 && (
        <p>
          At once, {counted(starts, "pod")} would start and {count(rows.length - starts)} would stop.
        </p>
      )}
      <Table
        label="Changes"
        rows={rows}
        empty={plan.stopped ? "It is stopped, and would stay so." : "No pod would start or stop."}
        pageSize={8}
        columns={[
          { title: "Pod", cell: (event) => event.pod },
          { title: "Would", cell: (event) => (event.type === "pod_placed" ? "start" : "stop") },
          { title: "On", cell: (event) => event.node },
        ]}
      />
    </>
  );
}

export function Scale({ deployment }: { deployment: Deployment }) {
  const [replicas, setReplicas] = useState("");
  return (
    <DryRunButton<Plan>
      verb="Scale"
      title={`Scale ${nameOf(deployment)}`}
      scope="deployment"
      path={`${deploymentRoute(deployment)}/scale`}
      body={{ replicas }}
      onOpen={() => setReplicas(String(deployment.replicas))}
      changesNothing={(plan) => plan.replicas === deployment.replicas}
      show={(plan) => <PodChanges plan={plan} />}
    >
      <label class="field">
        Replicas
        <input
          type="number"
          min={0}
          required
          value={replicas}
          onInput={(event) => setReplicas(event.currentTarget.value)}
        />
      </label>
    </DryRunButton>
  );
}

/** Without `to`, it goes back to the last version that completed. */
export function RollBack({ deployment, to }: { deployment: Deployment; to?: number }) {
  return (
    <DryRunButton<Plan & { changes?: SpecChange[] }>
      verb="Roll back"
      title={`Roll ${nameOf(deployment)} back${to ? ` to version ${to}` : ""}`}
      scope="deployment"
      path={`${deploymentRoute(deployment)}/rollback`}
      body={{ to }}
      show={(plan) => (
        <>
          <SpecChanges changes={plan.changes ?? []} />
          <PodChanges plan={plan} />
          {plan.updated < plan.replicas && (
            <p class="hint">It then goes on as any update does, until every replica has been replaced.</p>
          )}
        </>
      )}
    />
  );
}

export function Promote({ deployment }: { deployment: Deployment }) {
  const path = `${deploymentRoute(deployment)}/promote`;
  return <ActButton verb="Promote" title={`Promote ${nameOf(deployment)}`} scope="deployment" path={path} />;
}

export function RunNow({ deployment }: { deployment: Deployment }) {
  const path = `${deploymentRoute(deployment)}/run`;
  return <ActButton verb="Run now" title={`Run ${nameOf(deployment)}`} scope="deployment" path={path} />;
}
