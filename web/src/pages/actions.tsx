import { useContext, useState } from "preact/hooks";
import { deploymentRoute, messageOf, post, route } from "../api";
import { Empty, Notice } from "../components/basics";
import { Table } from "../components/Table";
import { counted, percent, qualified } from "../format";
import type { ClusterEvent, Deployment, Move, Node, Pod } from "../views";
import { DryRunButton } from "./DryRunButton";
import { ServerStatus } from "./frame";

function Moves({ moves, empty }: { moves: Move[]; empty?: string }) {
  return (
    <Table
      label="Moves"
      rows={moves}
      empty={empty}
      pageSize={8}
      columns={[
        { title: "Pod", cell: (move) => move.pod },
        { title: "From", cell: (move) => move.from },
        { title: "To", cell: (move) => move.to ?? "–" },
        { title: "Note", cell: (move) => move.reason, look: "wide" },
      ]}
    />
  );
}

function Checkbox({
  checked,
  onChange,
  children,
}: {
  checked: boolean;
  onChange: (on: boolean) => void;
  children: string;
}) {
  return (
    <label class="field">
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.currentTarget.checked)} />
      {children}
    </label>
  );
}

export function Drain({ node }: { node: Node }) {
  const [force, setForce] = useState(false);
  return (
    <DryRunButton<Record<"moves" | "blocked" | "staying", Move[]>>
      verb="Drain"
      title={`Drain ${node.name}`}
      path={route`nodes/${node.name}/drain`}
      body={{ force }}
      onOpen={() => setForce(false)}
      show={({ moves, blocked, staying }) => (
        <>
          {blocked.length > 0 && (
            <Notice tone="warn">{`${counted(blocked.length, "pod")} cannot be moved, ${force ? "and will be stopped" : "so the drain will wait"}.`}</Notice>
          )}
          <Moves moves={[...blocked, ...moves, ...staying]} empty="It has no pods, and will take no more." />
        </>
      )}
    >
      <Checkbox checked={force} onChange={setForce}>
        Stop the pods that cannot be moved
      </Checkbox>
    </DryRunButton>
  );
}

/** For a request that has no plan to show, and so acts at once. */
export function ActButton({ verb, path }: { verb: string; path: string }) {
  const [problem, setProblem] = useState("");
  if (useContext(ServerStatus)?.access !== "admin") return null;
  const act = () =>
    post(path)
      .then(() => "", messageOf)
      .then(setProblem);
  return (
    <>
      <Notice tone="bad">{problem}</Notice>
      <button type="button" onClick={act}>
        {verb}
      </button>
    </>
  );
}

export function Cordon({ node }: { node: Node }) {
  const verb = node.scheduling === "open" ? "Cordon" : "Uncordon";
  return <ActButton verb={verb} path={route`nodes/${node.name}/${verb.toLowerCase()}`} />;
}

export function Migrate({ pod }: { pod: Pod }) {
  const [target, setTarget] = useState("");
  return (
    <DryRunButton<Move>
      verb="Migrate"
      title={`Migrate ${pod.id}`}
      path={route`pods/${pod.id}/migrate`}
      body={{ target: target.trim() }}
      show={(move) => <Moves moves={[move]} />}
    >
      <label class="field">
        To
        <input
          placeholder="the best other node"
          value={target}
          onInput={(event) => setTarget(event.currentTarget.value)}
        />
      </label>
    </DryRunButton>
  );
}

export function Scale({ deployment }: { deployment: Deployment }) {
  const [replicas, setReplicas] = useState("");
  return (
    <DryRunButton<Deployment & { events: ClusterEvent[] }>
      verb="Scale"
      title={`Scale ${qualified(deployment.project, deployment.name)}`}
      path={`${deploymentRoute(deployment)}/scale`}
      body={{ replicas }}
      onOpen={() => setReplicas(String(deployment.replicas))}
      changesNothing={(plan) => plan.replicas === deployment.replicas}
      show={(plan) => (
        <>
          {plan.unplaced > 0 && (
            <Notice tone="warn">{`${counted(plan.unplaced, "replica")} would be pending: ${plan.reason}`}</Notice>
          )}
          <Table
            label="Changes"
            rows={plan.events.filter((event) => event.type === "pod_placed" || event.type === "pod_stopping")}
            empty="No pod would start or stop."
            pageSize={8}
            columns={[
              { title: "Pod", cell: (event) => event.pod },
              { title: "Would", cell: (event) => (event.type === "pod_placed" ? "start" : "stop") },
              { title: "On", cell: (event) => event.node },
            ]}
          />
        </>
      )}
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

export function Rebalance() {
  return (
    <DryRunButton<{ moves: Move[]; notes: string[]; nodes: { name: string; before: number; after: number }[] }>
      verb="Rebalance"
      title="Rebalance the cluster"
      path="cluster/rebalance"
      body={{}}
      changesNothing={(plan) => plan.moves.length === 0}
      show={({ moves, notes, nodes }) => (
        <>
          {moves.length === 0 && <Empty>Nothing to move.</Empty>}
          <Moves moves={moves} />
          <Table
            label="Utilisation"
            rows={nodes.filter((node) => node.before !== node.after)}
            pageSize={5}
            columns={[
              { title: "Node", cell: (node) => node.name },
              { title: "Utilised now", cell: (node) => percent(node.before), look: "number" },
              { title: "After", cell: (node) => percent(node.after), look: "number" },
            ]}
          />
          {notes.map((note) => (
            <Notice key={note} tone="plain">
              {note}
            </Notice>
          ))}
        </>
      )}
    />
  );
}
