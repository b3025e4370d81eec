import assert from "node:assert/strict";
import { once } from "node:events";
import { after, before, describe, it } from "node:test";
import { connect } from "node:tls";
import { Cluster } from "./cluster";
import { badge, button, open, shows, signedIn, signIn } from "./pages";
import { clusterWith } from "./parts";

describe("a page", () => {
  const cluster = new Cluster();
  before(async () => {
    await cluster.startServer();
    await cluster.addAgent("a");
    cluster.deploy({ name: "web", command: "echo hello; sleep 600" }, "--wait");
  });
  after(() => cluster.close());

  it("stays current in more tabs than the browser has connections", async (t) => {
    const first = await signedIn(t, cluster, "deployments/default/web");
    const tabs = [first];
    while (tabs.length < 7) {
      const tab = await first.context().newPage();
      await tab.goto(first.url());
      await signIn(tab, cluster.secret("admin.token"));
      await shows(tab, "Logs", "hello");
      tabs.push(tab);
    }
    cluster.run("scale", "web", "2");
    for (const tab of tabs) await shows(tab, "Rollout", "2 of 2");
  });

  it("says that a stalled server does not answer, and catches up once it does", async (t) => {
    const page = await signedIn(t, cluster, "deployments/default/web");
    await shows(page, "Logs", "hello");
    await cluster.whileStalled("server", async () => {
      await badge(page, "offline").waitFor();
      await shows(page, "", /The server does not answer\. This is how things stood at .*\d\d:\d\d:\d\d/, "stalled");
    });
    await badge(page, "live").waitFor();
    // A page that took the stall for the cost of its requests would wait 40 s or more, which outlasts this test.
    cluster.run("scale", "web", "3");
    await shows(page, "Rollout", "3 of 3");
  });

  it("is not live while any part of it cannot be had", async (t) => {
    const page = await signedIn(t, cluster, "deployments/default/web");
    await shows(page, "Pods", "Running");
    await page.route(/\/pods\?/, (route) => route.abort());
    cluster.run("node", "label", "a", "news=1");
    await badge(page, "offline").waitFor();
    await page.unrouteAll();
    await badge(page, "live").waitFor();
  });

  it("is signed in to over TLS, under the cluster's own certificate", async (t) => {
    const url = cluster.url.replace("http:", "https:");
    const socket = connect({ host: "127.0.0.1", port: Number(new URL(url).port), ca: cluster.secret("ca.crt") });
    await once(socket, "secureConnect");
    const { subject } = socket.getPeerCertificate();
    socket.destroy();

    // This stands for importing ca.crt, which was just seen to vouch for the server.
    const page = await open(t, url, { ignoreHTTPSErrors: true });
    const answer = page.waitForResponse(`${url}/api/v1/status`);
    await signIn(page, cluster.secret("admin.token"));
    assert.equal((await (await answer).securityDetails())?.subjectName, subject.CN);
    await page.goto(`${url}/#/deployments/default/web`);
    await shows(page, "Logs", "hello");
  });
});

describe("a page on one of several servers", () => {
  it("follows a change of leader, and acts through the new one", async (t) => {
    const cluster = await clusterWith(t, "etcd");
    if (!cluster) return;
    await cluster.startServer();
    await cluster.addServer("second");
    await cluster.addAgent("a");
    cluster.deploy({ name: "web", command: "echo hello; sleep 600" }, "--wait");
    const leads = () => cluster.json<{ leader: string }>("status").leader.endsWith(new URL(cluster.url).host);
    const page = await signedIn(t, cluster, "deployments/default/web");
    await shows(page, "Rollout", "1 of 1");
    assert.ok(!leads());

    await cluster.kill("server");
    await button(page, "Scale…").click();
    await page.getByLabel("Replicas").fill("2");
    await button(page, "Scale").click();
    await shows(page, "Rollout", "2 of 2");
    await shows(page, "Logs", "hello");
    await badge(page, "live").waitFor();
    assert.ok(leads());
    await page.getByRole("link", { name: "Events" }).click();
    await shows(page, "The latest", "leader_changed");
  });
});
