// What the dashboard's pages share.

import { type ComponentChildren, createContext } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { route } from "../api";
import { Badge, Empty, Notice } from "../components/basics";
import { qualified } from "../format";
import type { Live } from "../live";
import type { Pod, Status } from "../views";

export const ServerStatus = createContext<Status | undefined>(undefined);

export function Heading({
  title,
  kind,
  children,
  tools,
}: {
  title: string;
  kind?: string;
  children?: ComponentChildren;
  tools?: ComponentChildren;
}) {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    document.title = `${title} · Berth`;
    // So that a screen reader announces the new page, and Tab continues from its top.
    heading.current?.focus();
  }, [title]);
  return (
    <header class="heading">
      {kind && <span class="kind">{kind}</span>}
      <h1 ref={heading} tabIndex={-1}>
        {title}
      </h1>
      {children}
      <div class="tools">{tools}</div>
    </header>
  );
}

/** Shown in place of data that has not arrived. */
export function LoadingOrError({ live }: { live: Live<unknown> }) {
  return live.error ? <Notice tone="bad">{live.error.message}</Notice> : <Empty>Loading…</Empty>;
}

/** A pod that runs but is not healthy serves no one, and must not look as if it did. */
export const isNotReady = (pod: Pod): boolean => pod.state === "Running" && !pod.healthy;
export const PodBadge = ({ pod }: { pod: Pod }) => <Badge>{isNotReady(pod) ? "not ready" : pod.state}</Badge>;

export const nodeAddress = (name: string): string => route`#/nodes/${name}`;
export const NodeLink = ({ name }: { name: string | null }) => (name ? <a href={nodeAddress(name)}>{name}</a> : "–");
export const PodLink = ({ id }: { id: string }) => <a href={route`#/pods/${id}`}>{id}</a>;
export const DeploymentLink = ({ project, name }: { project: string; name: string }) => (
  <a href={route`#/deployments/${project}/${name}`}>{qualified(project, name)}</a>
);
