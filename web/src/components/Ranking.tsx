import type { Explanation, Standing } from "../views";
import { Why } from "./Why";

interface Row {
  /** The number of the ranking line. A row without one shows a term of the line above. */
  line?: number;
  title: string;
  value: (node: Standing) => number | boolean | string;
  digits?: number;
}

/** By line. */
const LEGEND = [
  "Whether the replica has had to leave the node. No is better.",
  "Whether the node is its node_preference. Yes is better.",
  "The pods of its anti-affinity group on the node. Fewer is better.",
  "Its spreads that give the node no share. Fewer is better.",
  "The weights of the affinities that the node matches, plus more the further a spread is below its share there. Higher is better.",
  "One if the node has a replica already, and one if pods have crashed there lately. Fewer is better.",
  "What the strategy makes of the node's free resources. Higher is better.",
  "The node's pods of any kind. Fewer is better.",
  "If all else is equal, the name that sorts first.",
];

function rowsFor(winner: Standing): Row[] {
  const parts = (member: "spreads" | "terms", prefix: string, digits: number): Row[] =>
    Object.keys(winner[member]).map((key) => ({ title: prefix + key, value: (n) => n[member][key] ?? 0, digits }));
  return [
    { line: 1, title: "Crashed here", value: (n) => n.crashed_here },
    { line: 2, title: "Is the preferred node", value: (n) => n.preferred },
    { line: 3, title: "Pods of its group", value: (n) => n.group_pods },
    { line: 4, title: "Spreads with no share", value: (n) => n.zero_shares },
    { line: 5, title: "Rule score", value: (n) => n.rule_score, digits: 2 },
    { title: "affinities", value: (n) => n.affinity, digits: 2 },
    ...parts("spreads", "spread over ", 2),
    { line: 6, title: "Marks", value: (n) => n.marks },
    { line: 7, title: "Resource score", value: (n) => n.score, digits: 5 },
    ...parts("terms", "", 5),
    { line: 8, title: "Pods", value: (n) => n.pods },
    { line: 9, title: "Name", value: (n) => n.node },
  ];
}

function shown(row: Row, node: Standing): string {
  const value = row.value(node);
  if (typeof value === "string") return value;
  return typeof value === "boolean" ? (value ? "yes" : "no") : value.toFixed(row.digits ?? 0);
}

/** Says why the node won. Beneath that it compares it with the runners-up, leaving out ranking lines that are zero for all of them. */
export function Ranking({ explanation }: { explanation: Explanation }) {
  const { ranked, line } = explanation;
  const [winner] = ranked;
  if (!winner) return null;
  const rows = rowsFor(winner).filter(
    (row) => row.line === line || row.line === 7 || (row.line !== 9 && ranked.some(row.value)),
  );
  return (
    <>
      <Why sentences={explanation.why} />
      <p class="hint">Nodes are compared line by line from the top, and the first difference decides.</p>
      <div class="scroller">
        <table class="ranking" aria-label="Ranking">
          <thead>
            <tr>
              <th scope="col">Line</th>
              {ranked.map((node) => (
                <th key={node.node} scope="col" class="number">
                  <small>{node === winner ? "winner" : "runner-up"}</small>
                  {node.node}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr key={row.title} class={row.line === line ? "decided" : row.line ? "" : "part"}>
                <th scope="row">
                  <span class="line">{row.line}</span>
                  {row.title} {row.line === line && <span class="badge good">decided</span>}
                </th>
                {ranked.map((node) => (
                  <td key={node.node} class="number">
                    {shown(row, node)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <dl class="score-legend hint">
        {rows.map(
          (row) =>
            row.line && (
              <div key={row.line}>
                <dt>{row.title}:</dt> <dd>{LEGEND[row.line - 1]}</dd>
              </div>
            ),
        )}
      </dl>
    </>
  );
}
