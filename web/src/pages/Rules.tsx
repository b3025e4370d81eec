import { Card, Sentence } from "../components/basics";
import { counted } from "../format";
import type { Condition, DeploymentInFull, NeighbourRule, PodSelector, Spec } from "../views";

const OPERATORS = new Map([
  ["in", "is one of"],
  ["not_in", "is none of"],
  ["regexp", "matches"],
  ["semver", "is a version in"],
  ["version", "is a version in"],
  ["set_contains", "lists all of"],
  ["set_contains_any", "lists any of"],
]);

/** To follow "nodes" or "pods". */
function clauseOf({ attribute, operator = "=", value = "" }: Condition): string {
  if (operator === "is_set") return `with the label \`${attribute}\``;
  if (operator === "is_not_set") return `without the label \`${attribute}\``;
  const words = OPERATORS.get(operator);
  const values = [value].flat().join(", ");
  return words ? `whose \`${attribute}\` ${words} \`${values}\`` : `with \`${attribute} ${operator} ${values}\``;
}

const nodesThatMeet = (...conditions: Condition[]): string => `nodes ${conditions.map(clauseOf).join(" and ")}`;
const nodesOfAny = (alternatives: Condition[][]): string =>
  alternatives.map((conditions) => nodesThatMeet(...conditions)).join(", or ");

function podsOf({ deployments, labels = [], projects }: PodSelector): string {
  const parts = [
    deployments && `of \`${deployments.join("` or `")}\``,
    labels.map(clauseOf).join(" and "),
    projects && (projects.includes("*") ? "in any project" : `in \`${projects.join("` or `")}\``),
  ].filter(Boolean);
  return `the pods ${parts.length > 0 ? parts.join(" ") : "of its project"}`;
}

function neighboursInWords(rule: NeighbourRule): string {
  const { near, away_from, even_with, attribute = "node", weight, max_skew = 1 } = rule;
  if (even_with) return `It keeps ${podsOf(even_with)} within ${max_skew} of each other over \`${attribute}\`.`;
  const where = `a \`${attribute}\` ${near ? "with" : "without"} ${podsOf(near ?? away_from ?? {})}`;
  return weight ? `It prefers ${where} (weight ${weight}).` : `It runs only in ${where}.`;
}

/** The rules that leave a pod pending rather than be broken. */
function requirementsOf(spec: Spec): (string | false | undefined)[] {
  const asks = Object.entries(spec.resources ?? {}).map(([resource, amount]) => `\`${resource}: ${amount}\``);
  return [
    asks.length > 0 && `Each pod needs room for ${asks.join(", ")}.`,
    spec.node_pool &&
      (spec.node_pool === "all" ? "It may run in any pool." : `It runs only in the pool \`${spec.node_pool}\`.`),
    spec.datacenters && `It runs only in the datacenter \`${spec.datacenters.join("` or `")}\`.`,
    ...(spec.constraints ?? []).map((constraint) => `It runs only on ${nodesThatMeet(constraint)}.`),
    spec.any_of && `It runs only on ${nodesOfAny(spec.any_of)}.`,
    spec.tolerations && `It tolerates the taints \`${spec.tolerations.join("`, `")}\`.`,
    ...(spec.attachments ?? []).map(
      ({ name, replica, any_of }) =>
        `For \`${name}\`, ${replica === undefined ? "it" : `replica ${replica}`} runs only on ${nodesOfAny(any_of)}.`,
    ),
    ...(spec.neighbours ?? []).filter((rule) => !rule.weight).map(neighboursInWords),
    spec.never_replaced && "A pod that is lost or evicted is not replaced.",
    spec.never_preempts && "It evicts no other pod.",
    spec.node_preference_strength === "required" && `It runs only on \`${spec.node_preference}\`.`,
    ...Object.entries(spec.max_per ?? {}).map(
      ([label, most]) => `It has at most ${counted(most, "pod")} for each \`${label}\`.`,
    ),
    spec.exclusive && `It shares no node with another pod that has \`exclusive: ${spec.exclusive}\`.`,
    spec.gang && "Its replicas start all together, or not at all.",
  ];
}

function spreadInWords({ attribute, targets, max_skew }: NonNullable<Spec["spreads"]>[number]): string {
  const shares = Object.entries(targets ?? {}).map(([value, percent]) => `${percent}% on \`${value}\``);
  if (shares.length > 0) return `It spreads over \`${attribute}\`, aiming for ${shares.join(", ")}.`;
  return `It spreads evenly over \`${attribute}\`${max_skew ? `, never more than ${counted(max_skew, "pod")} apart` : ""}.`;
}

/** The rules that choose among the nodes that fit, in the order in which they count. */
function preferencesOf(spec: Spec): (string | false | undefined)[] {
  return [
    spec.node_preference &&
      spec.node_preference_strength !== "required" &&
      `It prefers the node \`${spec.node_preference}\`.`,
    spec.anti_affinity_group && `It avoids nodes with other pods of the group \`${spec.anti_affinity_group}\`.`,
    ...(spec.affinities ?? []).map(
      ({ weight, and = [], ...condition }) =>
        `It ${(weight ?? 1) < 0 ? "avoids" : "prefers"} ${nodesThatMeet(condition, ...and)}${weight ? ` (weight ${weight})` : ""}.`,
    ),
    ...(spec.neighbours ?? []).filter((rule) => rule.weight).map(neighboursInWords),
    ...(spec.spreads ?? []).map(spreadInWords),
    spec.prefer_distinct_nodes && "It prefers nodes that have none of its replicas yet.",
    spec.prefer_distinct_nodes === false && "It does not mind replicas sharing a node.",
    spec.strategy && `Among nodes that are otherwise equal, it chooses by the strategy \`${spec.strategy}\`.`,
  ];
}

export function Rules({ deployment: { spec, kind } }: { deployment: DeploymentInFull }) {
  const choosing = kind === "system" ? ["It has a pod on every node that it may run on."] : preferencesOf(spec);
  const rules = [...requirementsOf(spec), ...choosing].filter((rule) => typeof rule === "string");
  return (
    <Card title="Placement rules">
      {rules.length === 0 ? (
        <p>Its spec sets none.</p>
      ) : (
        <ul class="sentences">
          {rules.map((rule) => (
            <li key={rule}>
              <Sentence>{rule}</Sentence>
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}
