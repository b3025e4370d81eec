import { useEffect } from "preact/hooks";
import { signOutReason, token } from "../api";
import { Notice, TopBar } from "../components/basics";
import { connected, followEvents, useLive } from "../live";
import { Store, useStore } from "../store";
import type { Status } from "../views";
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
const TAB_OF: Record<string, string> = { nodes: "", pods: "deployments" };

const address = new Store(location.hash);
addEventListener("hashchange", () => address.set(location.hash));

function partsOf(hash: string): string[] {
  try {
    return hash.split("/").slice(1).map(decodeURIComponent);
  } catch {
    return [hash];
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
  return section === "events" ? <EventsPage /> : <Notice tone="bad">There is no such page.</Notice>;
}

function SignedIn() {
  const hash = useStore(address);
  const isLive = useStore(connected);
  const status = useLive<Status>("status").data;
  useEffect(() => {
    const ending = new AbortController();
    followEvents(ending.signal);
    return () => ending.abort();
  }, []);
  const parts = partsOf(hash);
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
            {status?.access === "read" && <span class="badge plain">read-only</span>}
            <span class={`badge ${isLive ? "good" : "bad"}`}>{isLive ? "live" : "offline"}</span>
            <button type="button" class="quiet" onClick={signOut}>
              Sign out
            </button>
          </>
        }
      >
        <nav aria-label="Pages">
          {Object.entries(TABS).map(([path, title]) => (
            <a key={path} href={`#/${path}`} aria-current={path === tab ? "page" : undefined}>
              {title}
            </a>
          ))}
        </nav>
      </TopBar>
      <main>
        {!isLive && (
          <Notice tone="bad">
            The server does not answer, so this is the last that was seen. Pods run on without it. Trying again…
          </Notice>
        )}
        <Page key={hash} parts={parts} />
      </main>
    </ServerStatus.Provider>
  );
}

export function Dashboard() {
  return useStore(token) ? <SignedIn /> : <SignIn />;
}
