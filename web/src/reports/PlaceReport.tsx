import { useMemo, useState } from "preact/hooks";
import { Card, Empty, Figure, Figures, TopBar } from "../components/basics";
import { Ranking } from "../components/Ranking";
import { Refusals } from "../components/Refusals";
import { Spreads } from "../components/Spreads";
import { Table } from "../components/Table";
import { count, microseconds, sum } from "../format";
import { ClusterMap } from "../map/ClusterMap";
import type { PlaceData, PlacedDeployment } from "./data";

const placedOf = (deployment: PlacedDeployment) => sum(deployment.pods.map(([, pods]) => pods));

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

export function PlaceReport({ data: { stats, nodes, deployments } }: { data: PlaceData }) {
  const [name, setName] = useState(deployments[0]?.name ?? "");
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
        <ClusterMap
          nodes={nodes}
          picked={picked}
          deployments={deployments.map((d) => d.name)}
          deployment={name}
          onPick={setName}
        />
        <Card title="Deployments">
          <Table
            label="Deployments"
            rows={[...deployments].sort((a, b) => Number(!a.pending) - Number(!b.pending))}
            pageSize={10}
            columns={[
              {
                title: "Name",
                cell: (d) => (
                  <button type="button" class="link" aria-pressed={d === deployment} onClick={() => setName(d.name)}>
                    {d.name}
                  </button>
                ),
              },
              { title: "Placed", cell: (d) => count(placedOf(d)), look: "number" },
              { title: "Pending", cell: (d) => count(d.pending?.count ?? 0), look: "number" },
              { title: "Nodes", cell: (d) => count(d.pods.length), look: "number" },
              { title: "Note", cell: (d) => d.pending?.message, look: "wide minor" },
            ]}
          />
        </Card>
        {deployment?.pending && (
          <Card title="Why pending?">
            <Refusals shortage={deployment.pending} />
          </Card>
        )}
        {deployment && <Spreads spreads={deployment.spreads} />}
        {deployment && <Decisions key={name} deployment={deployment} />}
      </main>
    </>
  );
}
