import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import type { Page } from "playwright-core";
import type { PodExplained } from "../src/views";
import { Cluster, MARKUP, until } from "./cluster";
import { rowsOf, shows, signedIn } from "./pages";

async function sentencesOf(page: Page): Promise<string[]> {
  await page.locator(".why").waitFor();
  return page.locator(".why li").allTextContents();
}

describe("an explanation", () => {
  const cluster = new Cluster();
  before(async () => {
    await cluster.startServer();
    await cluster.addAgent("w1", "rack=a", "side=east");
    await cluster.addAgent("w2", "rack=b", "side=east", `note=${MARKUP}`);
    await cluster.addAgent("w3", "rack=c", "side=west");
  });
  after(() => cluster.close());
  const pageOfPod = (deployment: string) => `pods/${cluster.pods(deployment)[0]?.id}`;

  it("names the constraint that left one node, in the words of `berth explain`", async (t) => {
    cluster.deploy({ name: "db", constraints: [{ attribute: "rack", value: "c" }] });
    const page = await signedIn(t, cluster, pageOfPod("db"));

    const sentences = await sentencesOf(page);
    assert.deepEqual(sentences, [
      "w3 is the only node that can take it.",
      'Only w3 has rack = "c"; 2 nodes are ruled out by that.',
    ]);
    assert.ok(cluster.run("explain", "db").includes(sentences.join("\n  ")));
    await shows(page, "Why here?", "Only w3", "why-constraint");
  });

  it("names the affinity that decided, as text, above the scores and their legend", async (t) => {
    cluster.deploy({ name: "cache", affinities: [{ attribute: "note", value: MARKUP }] });
    const page = await signedIn(t, cluster, pageOfPod("cache"), { viewport: { width: 390, height: 800 } });

    assert.match((await sentencesOf(page))[0] ?? "", /^It prefers note = "<img src=x .*", and w2 has that\.$/);
    assert.equal(await page.locator("img, b").count(), 0);
    assert.equal((await rowsOf(page, "Ranking"))[0]?.[1], "50.00");
    await shows(page, "Why here?", "The weights of the affinities that the node matches", "why-phone");
  });

  it("gives a pending pod the smallest change that would place it", async (t) => {
    cluster.deploy({ name: "big", resources: { cpu: 6 }, constraints: [{ attribute: "rack", value: "a" }] });
    const page = await signedIn(t, cluster, pageOfPod("big"));

    await shows(page, "Why pending?", /^w1 is short of cpu .*; w2 and w3 are failing the constraint/, "why-pending");
    assert.match((await sentencesOf(page))[0] ?? "", /lower its cpu from 6 to [\d.]+\. It would then fit on w1\.$/);
  });

  it("says which check a running pod has yet to pass, and that its update waits for that", async (t) => {
    cluster.deploy({ name: "api" }, "--wait");
    cluster.deploy({ name: "api", healthcheck: { command: "exit 7", interval: "200ms" } });
    const check = 'not ready: its check "exit 7" has not passed yet; the last answer: exited with status 7';
    const page = await signedIn(t, cluster, "deployments/default/api");
    await shows(page, "Rollout", new RegExp(`^version 2 waits for api-\\w+ on w\\d, which is ${check}$`), "why-update");

    const id = cluster.pods("api").find(({ version }) => version === 2)?.id ?? "";
    assert.equal(cluster.json<PodExplained>("explain", id).pod.state, "Running");
    await page.goto(`${cluster.url}/#/pods/${id}`);
    await shows(page, "", /its check "exit 7" has not passed yet/);
  });

  it("keeps a spread's targets when one side is drained", async (t) => {
    cluster.deploy({ name: "web", replicas: 4, spreads: [{ attribute: "side", targets: { east: 70, west: 30 } }] });
    cluster.run("node", "drain", "w3");
    await until("the pods to leave", () => cluster.pods("web").every(({ node }) => node !== "w3"));
    const page = await signedIn(t, cluster, "deployments/default/web");

    await shows(page, "Spread over side", 'No node with side = "west" can take its pods', "why-spread");
    assert.deepEqual(
      (await rowsOf(page, "Spread over side")).map((row) => row.slice(0, 4)),
      [
        ["east", "4", "100%", "70%"],
        ["west", "0", "0%", "30%"],
      ],
    );
  });
});
