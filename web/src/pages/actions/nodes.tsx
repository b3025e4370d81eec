import { useState } from "preact/hooks";
import { route } from "../../api";
import { Empty, Notice } from "../../components/basics";
import { Table } from "../../components/Table";
import { counted, percent } from "../../format";
import type { Move, Node } from "../../views";
import { ActButton } from "./ActButton";
import { DryRunButton } from "./DryRunButton";
import { Checkbox, Moves } from "./parts";

export function Cordon({ node }: { node: Node }) {
  const verb = node.scheduling === "open" ? "Cordon" : "Uncordon";
  return (
    <ActButton
      verb={verb}
      title={`${verb} ${node.name}`}
      scope="cluster"
      path={route`nodes/${node.name}/${verb.toLowerCase()}`}
    />
  );
}

export function Drain({ node }: { node: Node }) {
  const [force, setForce] = useState(false);
  return (
    <DryRunButton<Record<"moves" | "blocked" | "staying", Move[]>>
      verb="Drain"
      title={`Drain ${node.name}`}
      scope="cluster"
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

export function Rebalance() {
  return (
    <DryRunButton<{ moves: Move[]; notes: string[]; nodes: { name: string; before: number; after: number }[] }>
      verb="Rebalance"
      title="Rebalance the cluster"
      scope="cluster"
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
