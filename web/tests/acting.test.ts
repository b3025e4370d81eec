import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import type { Page } from "playwright-core";
import { Cluster, until } from "./cluster";
import { rowsOf, shows, signedIn } from "./pages";

describe("a change", () => {
  const cluster = new Cluster();
  const nodesOfWeb = () =>
    cluster
      .pods("web")
      .filter((pod) => pod.state === "Running")
      .map((pod) => pod.node)
      .sort()
      .join();
  const settlesOn = (nodes: string) =>
    until(`web on ${nodes}`, () => nodesOfWeb() === nodes && cluster.pods("web").length === nodes.split(",").length);
  const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).press("Enter");
  before(async () => {
    await cluster.startServer();
    for (const name of ["a", "b", "c"]) await cluster.addAgent(name);
    cluster.deploy({ name: "web", replicas: 2, resources: { cpu: 1 }, spreads: [{ attribute: "node" }] }, "--wait");
  });
  after(() => cluster.close());

  it("of strategy is previewed before it is saved", async (t) => {
    const strategy = () =>
      cluster.json<{ strategy: string; weights: { cpu: number } }>("cluster", "config", "get-scheduler");
    cluster.deploy({ name: "api", replicas: 3, resources: { cpu: 0.5 } }, "--wait");
    const page = await signedIn(t, cluster, "scheduler");
    await shows(page, "Preview", "3 pods would land on 3 nodes", "scheduler-busy");
    assert.equal((await rowsOf(page, "History")).length, 5);

    await page.getByRole("radio", { name: /binpack/ }).check();
    await shows(page, "Preview", "3 pods would land on 1 node; it is on 3 now");
    await page.getByLabel("failure", { exact: true }).fill("-1");
    await shows(page, "Preview", "the failure weight cannot be negative", "scheduler-failing");
    await page.getByLabel("failure", { exact: true }).fill("0.15");
    await page.getByLabel("cpu", { exact: true }).fill("-0.5");
    assert.equal(strategy().strategy, "spread");
    await press(page, "Save");

    await page.getByText("custom", { exact: true }).waitFor();
    assert.equal(strategy().weights.cpu, -0.5);
    cluster.run("cluster", "config", "set", "scheduler", "spread");
    cluster.run("rm", "api", "--wait");
  });

  it("of scale shows its plan, and does nothing until it is confirmed", async (t) => {
    const page = await signedIn(t, cluster, "deployments/default/web");
    await press(page, "Scale…");
    await page.getByLabel("Replicas").fill("20");
    await shows(page, "", "8 replicas would be pending", "scale");
    await page.keyboard.press("Escape");
    assert.equal(cluster.pods("web").length, 2);

    await press(page, "Scale…");
    await page.getByLabel("Replicas").fill("3");
    assert.deepEqual(
      (await rowsOf(page, "Changes")).map((row) => row.slice(1, 3)),
      [["start", "c"]],
    );
    await page.keyboard.press("Enter");
    await settlesOn("a,b,c");
    await shows(page, "Rollout", "3 of 3");
  });

  it("of a pod's node shows where it would go, or why it cannot", async (t) => {
    const page = await signedIn(t, cluster, `pods/${cluster.pods("web").find((pod) => pod.node === "c")?.id}`);
    await press(page, "Migrate…");
    await page.getByRole("textbox", { name: "To" }).fill("c");
    await shows(page, "", "is already on c");
    assert.ok(await page.getByRole("button", { name: "Migrate", exact: true }).isDisabled());
    await page.getByRole("textbox", { name: "To" }).fill("a");
    assert.deepEqual((await rowsOf(page, "Moves"))[0]?.slice(1, 3), ["c", "a"]);
    assert.equal(cluster.pods("web").length, 3);
    await press(page, "Migrate");
    await settlesOn("a,a,b");
  });

  it("by rebalancing lists its moves first", async (t) => {
    const page = await signedIn(t, cluster);
    await press(page, "Rebalance…");
    assert.deepEqual(
      (await rowsOf(page, "Moves")).map((row) => row.slice(1, 3)),
      [["a", "c"]],
    );
    await shows(page, "", "Nothing has changed yet.", "rebalance");
    assert.equal(cluster.pods("web").length, 3);
    await press(page, "Rebalance");
    await settlesOn("a,b,c");
  });

  it("by draining lists its moves first, and is undone by uncordoning", async (t) => {
    const scheduling = () =>
      cluster.json<{ name: string; scheduling: string }[]>("nodes").find(({ name }) => name === "c")?.scheduling;
    const page = await signedIn(t, cluster, "nodes/c");
    await press(page, "Drain…");
    assert.deepEqual(
      (await rowsOf(page, "Moves")).map((row) => row.slice(1, 3)),
      [["c", "a"]],
    );
    await shows(page, "", "Nothing has changed yet.", "drain");
    assert.equal(scheduling(), "open");
    await press(page, "Drain");
    await settlesOn("a,a,b");
    await page.getByText("drained", { exact: true }).waitFor();
    await press(page, "Uncordon");
    await until("c to open", () => scheduling() === "open");
  });
});

describe("a deployment's page", () => {
  const cluster = new Cluster();
  before(async () => {
    await cluster.startServer();
    await cluster.addAgent("a");
  });
  after(() => cluster.close());

  it("promotes a canary", async (t) => {
    for (const V of ["1", "2"])
      cluster.deploy({ name: "web", env: { V }, update: { canary: 1, min_healthy: 0 } }, "--wait");
    const page = await signedIn(t, cluster, "deployments/default/web");
    await shows(page, "Rollout", "has healthy canaries");
    await page.getByRole("button", { name: "Promote" }).click();
    await until(
      "only the new pod",
      () =>
        cluster
          .pods("web")
          .map((pod) => pod.version)
          .join() === "2",
    );
  });

  it("starts a run", async (t) => {
    cluster.deploy({ name: "backup", schedule: "@yearly" });
    const page = await signedIn(t, cluster, "deployments/default/backup");
    await shows(page, "Runs", "None has started yet.");
    await page.getByRole("button", { name: "Run now" }).click();
    await shows(page, "Runs", "backup-run-1");
  });
});
