import { useContext } from "preact/hooks";
import { ServerStatus } from "./frame";

/** What a change is made to. The `cluster` is its nodes and its configuration. */
export type Scope = "cluster" | "deployment";

/** Whether the token may make such changes. One that is held to a project is shown no deployment of another. */
export function useMay(scope: Scope): boolean {
  const access = useContext(ServerStatus)?.access;
  return access === "admin" || (access === "deploy" && scope === "deployment");
}
