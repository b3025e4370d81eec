import { useSetting } from "../address";
import { deploymentRoute, route } from "../api";
import { Badge, Card, Choice, Empty, Meter, Notice } from "../components/basics";
import { Refusals } from "../components/Refusals";
import { Spreads } from "../components/Spreads";
import { count, qualified } from "../format";
import { useLive, useLiveText } from "../live";
import type { Autoscale, Deployment, DeploymentInFull, Pod, PodExplained } from "../views";
import { Promote, RollBack, RunNow, Scale } from "./actions/deployments";
import { EventsCard, useEvents } from "./events";
import { DeploymentLink, Heading, LoadingOrError, PodLink } from "./frame";
import { History } from "./History";
import { Logs } from "./Logs";
import { MAX_PODS, PodList } from "./PodList";
import { noteOnCounts, rolloutSteps } from "./progress";
import { Rules } from "./Rules";

function Rollout({ deployment: d }: { deployment: Deployment }) {
  const culprit = d.failure.match(new RegExp(`\\b${d.name}-[0-9a-z]{8}\\b`))?.[0];
  return (
    <Card title="Rollout">
      <Notice tone="bad">{d.failure}</Notice>
      {culprit && (
        <p>
          See the output of <PodLink id={culprit} />.
        </p>
      )}
      <Notice tone="warn">{d.blocked}</Notice>
      <Notice tone="plain">{noteOnCounts(d)}</Notice>
      <dl class="steps">
        {rolloutSteps(d).map(([title, pods]) => (
          <div key={title}>
            <dt>{title}</dt>
            <dd>
              <Meter share={pods / d.replicas} tone={pods >= d.replicas ? "good" : undefined} />
            </dd>
            <dd class="number">
              {count(pods)} of {count(d.replicas)}
            </dd>
          </div>
        ))}
      </dl>
    </Card>
  );
}

function Autoscaling({ autoscale: { min, max, cpu, measured, note } }: { autoscale: Autoscale }) {
  return (
    <Card title="Autoscaling">
      <p>
        It keeps {count(min)} to {count(max)} replicas, so that they use about {cpu}% of the CPU that they ask for.{" "}
        {measured === null ? "Their use has not been measured yet." : `They use ${Math.round(measured)}% now.`}
      </p>
      <Notice tone="plain">{note}</Notice>
    </Card>
  );
}

function Runs({ deployment: d }: { deployment: Deployment }) {
  return (
    <Card title="Runs">
      <Notice tone="warn">{d.blocked}</Notice>
      {d.next_run && <p>The next starts at {new Date(d.next_run).toLocaleString()}.</p>}
      {d.runs?.length === 0 && <Empty>None has started yet.</Empty>}
      <ul>
        {d.runs?.slice(-10).map((run) => (
          <li key={run}>
            <DeploymentLink project={d.project} name={run} />
          </li>
        ))}
      </ul>
    </Card>
  );
}

function Network({ deployment: { name, domain_name, spec } }: { deployment: DeploymentInFull }) {
  if (!domain_name && !spec.uses) return null;
  return (
    <Card title="Names and routes">
      {domain_name && (
        <p>
          Pods reach it as <code>{domain_name}</code>, and those of its project as{" "}
          <code>{[name, ...(spec.aliases ?? [])].join(", ")}</code>.
        </p>
      )}
      {spec.uses && <p>Its pods also reach {spec.uses.join(", ")}.</p>}
      {spec.routes?.map(({ host, path, https }) => (
        <p key={`${host}${path}`}>
          A proxy serves it at <code>{`${https ? "https" : "http"}://${host ?? "(any host)"}${path}`}</code>.
        </p>
      ))}
    </Card>
  );
}

function Tools({ deployment }: { deployment: DeploymentInFull }) {
  const parameters = deployment.spec.parameters;
  const needsArguments = parameters?.required?.length || parameters?.payload_required;
  if (deployment.recovered) return null;
  if (deployment.runs) return needsArguments ? null : <RunNow deployment={deployment} />;
  return (
    <>
      {deployment.state === "canary" && (
        <>
          <Promote deployment={deployment} />
          <RollBack deployment={deployment} />
        </>
      )}
      {deployment.kind !== "system" && !deployment.autoscale && <Scale deployment={deployment} />}
    </>
  );
}

function WhyPending({ pod }: { pod: Pod }) {
  const shortage = useLive<PodExplained>(route`pods/${pod.id}/explain`).data?.pending;
  return shortage ? (
    <Card title="Why pending?">
      <Refusals shortage={shortage} />
    </Card>
  ) : null;
}

function DeploymentLogs({ pods }: { pods: Pod[] }) {
  const [chosen, setChosen] = useSetting("logs");
  const placed = pods.filter((pod) => pod.node);
  const pod = placed.find(({ id }) => id === chosen) ?? placed.find(({ state }) => state !== "Failed") ?? placed[0];
  return (
    <Card
      title="Logs"
      tools={pod && <Choice label="Of" value={pod.id} options={placed.map(({ id }) => id)} onChange={setChosen} />}
    >
      {pod ? <Logs key={pod.id} pod={pod.id} /> : <Empty>No pod is on a node.</Empty>}
    </Card>
  );
}

function SpecText({ deployment }: { deployment: Deployment }) {
  const text = useLiveText(`${deploymentRoute(deployment)}/spec`).data;
  return text ? (
    <Card title="Spec">
      <pre class="listing">{text}</pre>
    </Card>
  ) : null;
}

export function DeploymentPage({ project, name }: { project: string; name: string }) {
  const live = useLive<DeploymentInFull>(deploymentRoute({ project, name }));
  const pods = useLive<Pod[]>(route`pods?deployment=${`${project}/${name}`}&limit=${MAX_PODS}`);
  const events = useEvents({ deployment: `${project}/${name}` });
  const deployment = live.data;
  const pending = pods.data?.find((pod) => pod.state === "Pending");
  return (
    <>
      <Heading
        kind="Deployment"
        title={qualified(project, name)}
        tools={deployment && <Tools deployment={deployment} />}
      >
        {deployment && <Badge>{deployment.state}</Badge>}
      </Heading>
      {deployment ? (
        <>
          {deployment.warnings?.map((warning) => (
            <Notice key={warning} tone="warn">
              {warning}
            </Notice>
          ))}
          <div class="columns">
            {deployment.runs ? <Runs deployment={deployment} /> : <Rollout deployment={deployment} />}
            {pending && <WhyPending pod={pending} />}
            {deployment.autoscale && <Autoscaling autoscale={deployment.autoscale} />}
            <Rules deployment={deployment} />
            <Spreads spreads={deployment.spreads} />
            <Network deployment={deployment} />
          </div>
          <PodList live={pods} across="nodes" />
          {pods.data && <DeploymentLogs pods={pods.data} />}
          <History deployment={deployment} />
          <SpecText deployment={deployment} />
          <EventsCard live={events} />
        </>
      ) : (
        <LoadingOrError live={live} />
      )}
    </>
  );
}
