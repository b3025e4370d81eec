import { useContext } from "preact/hooks";
import { usePath } from "../address";
import { signOutReason, token } from "../api";
import { Notice, TopBar } from "../components/basics";
import { outage } from "../connection";
import { clock } from "../format";
import { useLive, useRefreshOnEvents } from "../live";
import { useStore } from "../store";
import type { Status } from "../views";
import { AuditPage } from "./AuditPage";
import { SentChanges } from "./actions/sending";
import { ClusterPage } from "./ClusterPage";
import { DeploymentPage } from "./DeploymentPage";
import { DeploymentsPage } from "./DeploymentsPage";
import { EventsPage } from "./EventsPage";
import { ServerStatus } from "./frame";
import { NodePage } from "./NodePage";
import { PodPage } from "./PodPage";
import { QueuePage } from "./QueuePage";
import { SchedulerPage } from "./SchedulerPage";
import { SignIn } from "./SignIn";

const TABS = { "": "Cluster", deployments: "Deployments", queue: "Queue", scheduler: "Scheduler", events: "Events" };
const ADMIN_TABS = { ...TABS, audit: "Audit" };
const TAB_OF: Record<string, string> = { nodes: "", pods: "deployments" };

function partsOf(path: string): string[] {
  try {
    return path.split("/").slice(1).map(decodeURIComponent);
  } catch {
    return [path];
  }
}

function Page({ parts: [section, first, second] }: { parts: string[] }) {
  if (!section) return <ClusterPage />;
  if (section === "nodes" && first) return <NodePage name={first} />;
  if (section === "pods" && first) return <PodPage id={first} />;
  if (section === "deployments")
    return first && second ? <DeploymentPage project={first} name={second} /> : <DeploymentsPage />;
  if (section === "queue") return <QueuePage />;
  if (section === "scheduler") return <SchedulerPage />;
  if (section === "audit") return <AuditPage />;
  return section === "events" ? <EventsPage /> : <Notice tone="bad">There is no such page.</Notice>;
}

function ConnectionBadge() {
  useRefreshOnEvents();
  const status = useContext(ServerStatus);
  if (useStore(outage)) return <span class="badge bad">offline</span>;
  return status ? <span class="badge good">live</span> : <span class="badge plain">connecting</span>;
}

function OutageNotice() {
  const now = useStore(outage);
  if (!now) return null;
  const seen = clock(now.lastSeen.toISOString());
  return (
    <div class="outage">
      <Notice tone="bad">{`${now.reason} This is how things stood at ${seen}. Pods run on without it. Trying again…`}</Notice>
    </div>
  );
}

function SignedIn() {
  const path = usePath();
  const status = useLive<Status>("status").data;
  const parts = partsOf(path);
  const tab = TAB_OF[parts[0] ?? ""] ?? parts[0] ?? "";
  const signOut = () => {
    signOutReason.set("");
    token.set("");
  };
  return (
    <ServerStatus.Provider value={status}>
      <TopBar
        end={
          <>
            {status?.project && <span class="badge plain">project {status.project}</span>}
            {status?.access === "read" && <span class="badge plain">read-only</span>}
            <ConnectionBadge />
            <button type="button" class="quiet" onClick={signOut}>
              Sign out
            </button>
          </>
        }
      >
        <nav aria-label="Pages">
          {Object.entries(status?.access === "admin" ? ADMIN_TABS : TABS).map(([section, title]) => (
            <a key={section} href={`#/${section}`} aria-current={section === tab ? "page" : undefined}>
              {title}
            </a>
          ))}
        </nav>
      </TopBar>
      <main>
        <OutageNotice />
        <SentChanges path={path} />
        <Page key={parts.join("/")} parts={parts} />
      </main>
    </ServerStatus.Provider>
  );
}

export function Dashboard() {
  return useStore(token) ? <SignedIn /> : <SignIn />;
}
