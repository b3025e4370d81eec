import { useMemo, useState } from "preact/hooks";
import { Card, Empty, Figure, Figures, Meter, TopBar } from "../components/basics";
import { Ranking } from "../components/Ranking";
import { Refusals } from "../components/Refusals";
import { Spreads } from "../components/Spreads";
import { Table } from "../components/Table";
import { Why } from "../components/Why";
import { count, microseconds, percent } from "../format";
import { ClusterMap } from "../map/ClusterMap";
import type { PlaceData, PlacedDeployment } from "./data";
import { PAGE_SIZE, PlacedDeployments, placedOf } from "./PlacedDeployments";

function Totals({ resources, causes }: Pick<PlaceData, "resources" | "causes">) {
  const waiting = (resource: string) => causes.find(({ cause }) => cause === resource)?.pods ?? 0;
  return (
    <Card title="In all">
      <Why sentences={causes.length > 0 ? causes.map(({ sentence }) => sentence) : ["No pod is pending."]} />
      <Table
        label="Resources"
        rows={resources}
        columns={[
          { title: "Resource", cell: (row) => row.name },
          { title: "Taken", cell: (row) => percent(row.share), look: "number" },
          {
            title: "Share",
            cell: (row) => <Meter share={row.share} tone={waiting(row.name) ? "warn" : undefined} />,
            look: "bar",
          },
          { title: "Amount", cell: (row) => row.amounts, look: "number minor" },
          { title: "Pods waiting", cell: (row) => count(waiting(row.name)), look: "number" },
        ]}
      />
    </Card>
  );
}

function Decisions({ deployment }: { deployment: PlacedDeployment }) {
  const [shown, setShown] = useState(deployment.decisions[0]);
  const unlisted = placedOf(deployment) - deployment.decisions.length;
  if (placedOf(deployment) === 0) return null;
  return (
    <div class="columns lopsided">
      <Card title={`Replicas of ${deployment.name}`}>
        <Table
          label="Replicas"
          rows={deployment.decisions}
          pageSize={10}
          columns={[
            {
              title: "Replica",
              cell: (decision) => (
                <button type="button" class="link" aria-pressed={decision === shown} onClick={() => setShown(decision)}>
                  replica {decision.replica}
                </button>
              ),
            },
            { title: "Node", cell: (decision) => decision.node },
            { title: "Score", cell: (decision) => decision.score.toFixed(5), look: "number" },
          ]}
        />
        {unlisted > 0 && <p class="hint">{count(unlisted)} more are not listed; --json lists all.</p>}
      </Card>
      <Card title="Why here?">
        {shown?.explanation ? (
          <Ranking explanation={shown.explanation} />
        ) : (
          <Empty>A plan this large keeps no rankings, unless it is made with --explain.</Empty>
        )}
      </Card>
    </div>
  );
}

export function PlaceReport({ data: { stats, resources, causes, nodes, deployments } }: { data: PlaceData }) {
  // Picking one out dims the rest of the map, so among many none is picked at first.
  const first = deployments.length > PAGE_SIZE ? undefined : (deployments.find((d) => d.pending) ?? deployments[0]);
  const [name, setName] = useState(first?.name ?? "");
  const [fullest] = [...resources].sort((a, b) => b.share - a.share);
  const deployment = deployments.find((d) => d.name === name);
  const picked = useMemo(() => deployment && new Map(deployment.pods), [deployment]);
  return (
    <>
      <TopBar />
      <main>
        <header class="heading">
          <h1>Where the pods would go</h1>
        </header>
        <Figures>
          <Figure label="Placed" value={count(stats.placed)} />
          <Figure label="Pending" value={count(stats.pending)} tone={stats.pending ? "warn" : undefined} />
          <Figure label="Nodes" value={count(stats.nodes)} />
          <Figure label="Strategy" value={stats.strategy} />
          <Figure label="Decided in" value={microseconds(stats.placement_us)} />
        </Figures>
        <Totals resources={resources} causes={causes} />
        <ClusterMap
          nodes={nodes}
          picked={picked}
          deployments={deployments.map((d) => d.name)}
          deployment={name}
          onPick={setName}
          usualColour={fullest?.name === "gpu" ? "GPUs" : ""}
        />
        <PlacedDeployments deployments={deployments} chosen={name} onChoose={setName} />
        {deployment?.pending && (
          <Card title="Why pending?" tools={deployment.name}>
            <Refusals shortage={deployment.pending} />
          </Card>
        )}
        {deployment && <Spreads spreads={deployment.spreads} />}
        {deployment && <Decisions key={name} deployment={deployment} />}
      </main>
    </>
  );
}
