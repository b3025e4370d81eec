import { useContext, useState } from "preact/hooks";
import { useSetting } from "../address";
import { deploymentRoute, route } from "../api";
import { Card, Choice, Empty, Meter, Notice } from "../components/basics";
import { Table } from "../components/Table";
import { useDebounced } from "../debounce";
import { byName, counted, qualified, sum } from "../format";
import { useLive } from "../live";
import type { Deployment, DeploymentInFull, Preview, Weights } from "../views";
import { useMay } from "./access";
import { outcomeInWords, sendChange } from "./actions/sending";
import { LoadingOrError, NodeLink, ServerStatus } from "./frame";
import { type Draft, useDraft } from "./strategyDraft";

const MEANINGS: Record<string, string> = {
  spread: "Prefers the emptiest node.",
  binpack: "Prefers the fullest node that fits.",
  weighted_score: "Prefers what is free now, disk and network too.",
  least_waste: "Prefers the node on which the least GPU is stranded. It has no weights.",
};

const queryOf = ({ preset, weights }: Draft): string =>
  route`strategy=${preset}&weights=${Object.entries(weights)
    .map((pair) => pair.join(":"))
    .join(",")}`;

function PreviewTable({ preview }: { preview: Preview }) {
  const most = preview.nodes.reduce((top, node) => Math.max(top, node.now, node.preview), 1) * 1.1;
  const hosts = (side: "now" | "preview") => preview.nodes.filter((node) => node[side] > 0).length;
  const rows = [...preview.nodes].sort((a, b) => b.preview - a.preview || byName(a.name, b.name));
  return (
    <>
      <p class="lead">
        Placed afresh, {counted(sum(rows.map((node) => node.preview)), "pod")} would land on{" "}
        {counted(hosts("preview"), "node")}; it is on {hosts("now")} now.
      </p>
      {preview.pending > 0 && (
        <Notice tone="warn">{`${counted(preview.pending, "replica")} would be pending: ${preview.message}`}</Notice>
      )}
      <Table
        label="Preview"
        rows={rows}
        pageSize={8}
        columns={[
          { title: "Node", cell: (node) => <NodeLink name={node.name} /> },
          { title: "Now", cell: (node) => node.now, look: "number" },
          { title: "Would be", cell: (node) => node.preview, look: "number" },
          {
            title: "Tick: now",
            cell: (node) => <Meter share={node.preview / most} mark={node.now / most} />,
            look: "bar",
          },
        ]}
      />
    </>
  );
}

function PreviewCard({ draft }: { draft: Draft }) {
  const deployments = useLive<Deployment[]>("deployments").data?.filter((d) => d.kind !== "system") ?? [];
  const [name, setName] = useSetting("preview");
  const names = deployments.map((d) => qualified(d.project, d.name));
  const chosen = deployments[names.indexOf(name)] ?? [...deployments].sort((a, b) => b.running - a.running)[0];
  const query = useDebounced(queryOf(draft));
  const preview = useLive<Preview>(chosen && `${deploymentRoute(chosen)}/preview?${query}`);
  const own = useLive<DeploymentInFull>(chosen && deploymentRoute(chosen)).data?.spec.strategy;
  return (
    <Card
      title="Preview"
      tools={
        chosen && (
          <Choice label="Of" value={qualified(chosen.project, chosen.name)} options={names} onChange={setName} />
        )
      }
    >
      {own && (
        <Notice tone="plain">{`This deployment names its own strategy, ${own}, so the cluster's does not apply.`}</Notice>
      )}
      {!chosen ? (
        <Empty>Deploy something to see where it would land.</Empty>
      ) : preview.data ? (
        <PreviewTable preview={preview.data} />
      ) : (
        <LoadingOrError live={preview} />
      )}
    </Card>
  );
}

export function StrategyEditor({ saved, presets }: { saved: Draft; presets: Record<string, Weights> }) {
  const status = useContext(ServerStatus);
  const maySave = useMay("cluster");
  const { draft, isChanged, isOvertaken, edit, choosePreset, discard } = useDraft(saved);
  const [problem, setProblem] = useState("");
  const [saving, setSaving] = useState(false);
  const usual = presets[draft.preset] ?? {};
  const setWeight = (name: string, text: string) => {
    const typed = Object.keys(usual).map((key) => [key, key === name ? text : draft.weights[key]]);
    edit({
      ...draft,
      weights: Object.fromEntries(
        typed.filter(([key, value]) => value !== undefined && value !== String(usual[key ?? ""])),
      ),
    });
  };
  const save = async (event: Event) => {
    event.preventDefault();
    if (saving || !maySave) return;
    setProblem("");
    setSaving(true);
    const error = await sendChange("cluster/scheduler", { strategy: draft.preset, weights: draft.weights });
    setSaving(false);
    if (error) setProblem(outcomeInWords(error));
    else discard();
  };
  const undo = () => {
    setProblem("");
    discard();
  };
  return (
    <div class="columns">
      <Card title="Strategy" tools={isChanged && <span class="badge warn">{saving ? "saving…" : "not saved"}</span>}>
        <form onSubmit={save} onInput={() => setProblem("")}>
          {isOvertaken && (
            <Notice tone="warn">
              Someone has saved another strategy since you began. This is still your draft: Undo shows theirs.
            </Notice>
          )}
          {status?.mode === "single" && (
            <Notice tone="plain">In single mode nothing is scored, so the strategy has no effect.</Notice>
          )}
          <fieldset class="presets">
            <legend>Preset</legend>
            {Object.keys(presets).map((preset) => (
              <label key={preset}>
                <input
                  type="radio"
                  name="preset"
                  checked={preset === draft.preset}
                  onChange={() => choosePreset(preset)}
                />
                <strong>{preset}</strong> <span class="hint">{MEANINGS[preset]}</span>
              </label>
            ))}
          </fieldset>
          <fieldset class="weights">
            <legend>Weights</legend>
            {Object.entries(usual).map(([name, weight]) => {
              const field = {
                value: draft.weights[name] ?? String(weight),
                onInput: (event: { currentTarget: HTMLInputElement }) => setWeight(name, event.currentTarget.value),
              };
              return (
                <div key={name}>
                  <label for={`weight-${name}`}>{name}</label>
                  <input
                    type="range"
                    aria-label={`${name} slider`}
                    tabIndex={-1}
                    min={-1}
                    max={1}
                    step={0.05}
                    {...field}
                  />
                  <input id={`weight-${name}`} inputMode="decimal" required {...field} />
                </div>
              );
            })}
          </fieldset>
          <Notice tone="bad">{problem}</Notice>
          <footer class="tools">
            <span class="hint">Saving moves no pod; it applies to the next placement.</span>
            <button type="button" disabled={!isChanged} onClick={undo}>
              Undo
            </button>
            {maySave && (
              <button type="submit" class="primary" disabled={!isChanged || saving}>
                Save
              </button>
            )}
          </footer>
        </form>
      </Card>
      <PreviewCard draft={draft} />
    </div>
  );
}
