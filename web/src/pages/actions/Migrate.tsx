import { useContext, useState } from "preact/hooks";
import { route } from "../../api";
import { Choice } from "../../components/basics";
import { byName } from "../../format";
import { useLive } from "../../live";
import type { DeploymentInFull, Move, Node, Pod, Volume } from "../../views";
import { useMay } from "../access";
import { ServerStatus } from "../frame";
import { DryRunButton } from "./DryRunButton";
import { Checkbox, Moves } from "./parts";

const ACTIVE = ["Creating", "Running", "Restarting", "CrashLoopBackoff"];

/** The volume that ties the pod's replica to a node. */
function useBindingVolume(pod: Pod, { spec }: DeploymentInFull): Volume | undefined {
  return useLive<Volume[]>(spec.volumes || spec.sticky ? "volumes" : undefined).data?.find(
    ({ project, deployment, replica, state }) =>
      project === pod.project &&
      deployment === pod.deployment &&
      replica === pod.replica &&
      state !== "abandoned" &&
      state !== "deleting",
  );
}

/** Why the server would refuse whatever the target, or the empty string. */
function obstacleTo(deployment: DeploymentInFull, otherNodes: number): string {
  if (deployment.kind === "system") return "a system pod belongs to its node";
  if (deployment.spec.gang) return "a gang moves only as a whole";
  if (deployment.recovered) return "its spec must be deployed again first";
  return otherNodes > 0 ? "" : "no other node takes pods";
}

function Target({ from, value, onChange }: { from?: string; value: string; onChange: (name: string) => void }) {
  const names = (useLive<Node[]>("nodes").data ?? [])
    // The chosen node stays listed if it closes, beside the server's reason for refusing it.
    .filter((node) => (node.takes_pods && node.name !== from) || node.name === value)
    .map((node) => node.name);
  return (
    <Choice label="To" value={value} options={names.sort(byName)} none="the best other node" onChange={onChange} />
  );
}

export function Migrate({ pod, deployment }: { pod: Pod; deployment: DeploymentInFull }) {
  const [target, setTarget] = useState("");
  const [discardVolumes, setDiscardVolumes] = useState(false);
  const status = useContext(ServerStatus);
  const volume = useBindingVolume(pod, deployment);
  const from = pod.node ?? volume?.node;
  const home = useLive<Node>(from && route`nodes/${from}`).data;
  const hasSomethingToMove = ACTIVE.includes(pod.state) || (pod.state === "Pending" && volume);
  if (!useMay("deployment") || status?.mode !== "master" || !home || !hasSomethingToMove) return null;
  const obstacle = obstacleTo(deployment, status.nodes_taking_pods - Number(home.takes_pods));
  if (obstacle) return <span class="hint">It cannot be migrated: {obstacle}.</span>;
  return (
    <DryRunButton<Move>
      verb="Migrate"
      title={`Migrate ${pod.id}`}
      scope="deployment"
      path={route`pods/${pod.id}/migrate`}
      body={{ target, discard_volumes: discardVolumes }}
      unmet={volume && !discardVolumes ? `Its volumes are on ${volume.node}, and cannot move with it.` : undefined}
      onOpen={() => {
        setTarget("");
        setDiscardVolumes(false);
      }}
      show={(move) => <Moves moves={[move]} />}
    >
      <Target from={from} value={target} onChange={setTarget} />
      {volume && (
        <Checkbox checked={discardVolumes} onChange={setDiscardVolumes}>
          Start it with empty volumes
        </Checkbox>
      )}
    </DryRunButton>
  );
}
