import { useContext, useEffect, useState } from "preact/hooks";
import { deploymentRoute, messageOf, post, route } from "../api";
import { Card, Choice, Empty, Meter, Notice } from "../components/basics";
import { Table } from "../components/Table";
import { byName, counted, qualified, sum } from "../format";
import { useLive } from "../live";
import type { Deployment, DeploymentInFull, Preview, Weights } from "../views";
import { LoadingOrError, NodeLink, ServerStatus } from "./frame";

/** A preset, and the weights that the user has overridden, as typed. */
export interface Draft {
  preset: string;
  weights: Record<string, string>;
}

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

/** A form in which equal drafts are the same text, even if one has `0.50` and the other `.5`. */
export const comparableForm = ({ preset, weights }: Draft): string =>
  JSON.stringify([preset, Object.entries(weights).map(([name, text]) => [name, text.trim() ? Number(text) : text])]);

/** The value, once it has stopped changing. */
function useDebounced(value: string): string {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), 150);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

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
  const [name, setName] = useState("");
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
  const [edited, setEdited] = useState<Draft>();
  const [problem, setProblem] = useState("");
  const draft = edited ?? saved;
  const isChanged = comparableForm(draft) !== comparableForm(saved);
  const usual = presets[draft.preset] ?? {};
  const setWeight = (name: string, text: string) => {
    const typed = Object.keys(usual).map((key) => [key, key === name ? text : draft.weights[key]]);
    setEdited({
      ...draft,
      weights: Object.fromEntries(
        typed.filter(([key, value]) => value !== undefined && value !== String(usual[key ?? ""])),
      ),
    });
  };
  const save = (event: Event) => {
    event.preventDefault();
    post("cluster/scheduler", { strategy: draft.preset, weights: draft.weights })
      .then(() => "", messageOf)
      .then(setProblem);
  };
  return (
    <div class="columns">
      <Card title="Strategy" tools={isChanged && <span class="badge warn">not saved</span>}>
        <form onSubmit={save}>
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
                  onChange={() => setEdited({ preset, weights: {} })}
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
            <button type="button" disabled={!isChanged} onClick={() => setEdited(undefined)}>
              Undo
            </button>
            {status?.access === "admin" && (
              <button type="submit" class="primary" disabled={!isChanged}>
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
