import assert from "node:assert/strict";
import { after, before, beforeEach, describe, it, type TestContext } from "node:test";
import type { Page, Route } from "playwright-core";
import { Cluster, until } from "./cluster";
import { badge, button, hasRows, rowsOf, shows, signedIn } from "./pages";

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
    await hasRows(page, "Changes", [1, 2], [["start", "c"]]);
    await page.keyboard.press("Enter");
    await settlesOn("a,b,c");
    await shows(page, "Rollout", "3 of 3");
  });

  it("of a pod's node shows where it would go, or why it cannot", async (t) => {
    const page = await signedIn(t, cluster, `pods/${cluster.pods("web").find((pod) => pod.node === "c")?.id}`);
    await press(page, "Migrate…");
    const target = page.getByRole("dialog").getByLabel("To", { exact: true });
    await target.selectOption("b");
    assert.deepEqual(await target.getByRole("option").allTextContents(), ["the best other node", "a", "b"]);
    cluster.run("node", "cordon", "b");
    await shows(page, "", /cannot be moved.*cordoned/, "migrate-refused");
    assert.ok(await button(page, "Migrate").isDisabled());
    cluster.run("node", "uncordon", "b");
    await target.selectOption("a");
    await hasRows(page, "Moves", [1, 2], [["c", "a"]]);
    assert.equal(cluster.pods("web").length, 3);
    await button(page, "Migrate").click();
    await shows(page, "", /The move is done: web-\w+ took its place, on a\./, "migrate-done");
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

describe("a plan", () => {
  const cluster = new Cluster();
  const replicas = () => cluster.json<{ replicas: number }[]>("deployments")[0]?.replicas;
  before(async () => {
    await cluster.startServer();
    await cluster.addAgent("a");
  });
  beforeEach(() => cluster.deploy({ name: "web", replicas: 1 }, "--wait"));
  after(() => cluster.close());

  async function planToStartOne(t: TestContext): Promise<Page> {
    const page = await signedIn(t, cluster, "deployments/default/web");
    await button(page, "Scale…").click();
    await page.getByLabel("Replicas").fill("2");
    await shows(page, "", "1 pod would start and 0 would stop");
    return page;
  }

  it("that is open follows the cluster, and says that it has changed", async (t) => {
    const page = await planToStartOne(t);
    cluster.run("scale", "web", "4");
    await shows(page, "", "0 pods would start and 2 would stop");
    await shows(page, "", "The cluster has changed, and so has the plan.");
  });

  it("that went stale just as it was confirmed is not carried out, and the new one must be confirmed", async (t) => {
    const page = await planToStartOne(t);
    const overtake = (route: Route) => {
      cluster.run("scale", "web", "4");
      return route.continue();
    };
    await page.route(/scale(?!\?dry_run)/, overtake, { times: 1 });
    await button(page, "Scale").click();
    await shows(page, "", "It was not done: the cluster has changed");
    await shows(page, "", "0 pods would start and 2 would stop", "plan-changed");
    assert.equal(replicas(), 4);
    await button(page, "Scale").click();
    await until("two replicas", () => replicas() === 2);
  });

  it("that is confirmed and unanswered cannot be cancelled, and its outcome is told after the dialog closes", async (t) => {
    const page = await planToStartOne(t);
    await cluster.whileStalled("server", async () => {
      await button(page, "Scale").click();
      await shows(page, "", "It cannot be called back.", "unanswered");
      assert.equal(await page.getByText(/Nothing has changed yet|Cancel/).count(), 0);
      await button(page, "Close").click();
      await shows(page, "", "Scale web: Sent, and waiting for the server.");
    });
    await shows(page, "", "Scale web: Done.", "answered-late");
    assert.equal(replicas(), 2);
  });

  it("whose answer never comes may or may not have been done", async (t) => {
    const page = await planToStartOne(t);
    await page.clock.install();
    await cluster.whileStalled("server", async () => {
      await button(page, "Scale").click();
      await shows(page, "", "It cannot be called back.");
      await page.clock.fastForward("00:21");
      await shows(page, "", "it may or may not have been done");
      assert.ok(await button(page, "Scale").isDisabled());
    });
  });

  it("words a mistake without its place in the request", async (t) => {
    const page = await planToStartOne(t);
    await page.getByLabel("Replicas").fill("-1");
    assert.match(await page.getByRole("dialog").getByRole("alert").innerText(), /^replicas/);
  });
});

describe("a migration", () => {
  const cluster = new Cluster();
  before(async () => {
    await cluster.startServer();
    for (const name of ["a", "b"]) await cluster.addAgent(name);
  });
  after(() => cluster.close());

  it("shows its progress, and then why it failed", async (t) => {
    const healthcheck = { command: 'test "$BERTH_NODE" = a', interval: "200ms" };
    cluster.deploy({ name: "picky", node_preference: "a", healthcheck }, "--wait");
    const page = await signedIn(t, cluster, `pods/${cluster.podOf("picky")}`);
    await button(page, "Migrate…").click();
    await button(page, "Migrate").click();
    await shows(page, "", /picky-\w+ not ready is to take its place on b/, "migrate-under-way");
    assert.equal(await button(page, "Migrate…").count(), 0);

    cluster.run("node", "drain", "b");
    await shows(page, "", /A move to b was given up at .*: b is being drained/, "migrate-failed");
    await shows(page, "", "It cannot be migrated: no other node takes pods.");
    cluster.run("node", "uncordon", "b");
    await button(page, "Migrate…").waitFor();
  });

  it("is not offered for a system pod or a gang", async (t) => {
    cluster.deploy({ name: "watcher", kind: "system" }, "--wait");
    cluster.deploy({ name: "team", kind: "batch", gang: true, replicas: 2, update: undefined });
    const page = await signedIn(t, cluster, `pods/${cluster.podOf("watcher")}`);
    await shows(page, "", "It cannot be migrated: a system pod belongs to its node.", "pod-system");
    await page.goto(`${cluster.url}/#/pods/${cluster.podOf("team")}`);
    await shows(page, "", "It cannot be migrated: a gang moves only as a whole.");
    assert.equal(await button(page, "Migrate…").count(), 0);
  });

  it("of a pod with a volume needs leave to start empty", async (t) => {
    cluster.deploy({ name: "db", node_preference: "a", volumes: [{ name: "data" }] }, "--wait");
    const page = await signedIn(t, cluster, `pods/${cluster.podOf("db")}`);
    await button(page, "Migrate…").click();
    await shows(page, "", "Its volumes are on a, and cannot move with it.");
    await page.getByLabel("Start it with empty volumes").check();
    await button(page, "Migrate").click();
    await until("db on b", () => cluster.pods("db").some((pod) => pod.node === "b"));
  });
});

describe("a form", () => {
  const cluster = new Cluster();
  before(() => cluster.startServer());
  after(() => cluster.close());

  it("drops an error once the user has moved on from it", async (t) => {
    const page = await signedIn(t, cluster, "scheduler");
    const failure = page.getByLabel("failure", { exact: true });
    for (const moveOn of [() => failure.fill("0.2"), () => button(page, "Undo").click()]) {
      await failure.fill("-1");
      await button(page, "Save").click();
      await shows(page, "Strategy", /^(?!request).*cannot be negative/);
      await moveOn();
      await page.getByText("cannot be negative").waitFor({ state: "detached" });
    }
  });

  it("keeps a draft through another preset, another page and someone else's change", async (t) => {
    const page = await signedIn(t, cluster, "scheduler");
    const cpu = page.getByLabel("cpu", { exact: true });
    await cpu.fill("0.9");
    await page.getByRole("radio", { name: /^binpack/ }).check();
    await page.getByRole("radio", { name: /^spread/ }).check();
    await page.getByRole("link", { name: "Queue" }).click();
    await shows(page, "Waiting", "Nothing waits.");
    await page.goBack();
    await badge(page, "not saved").waitFor();
    cluster.run("cluster", "config", "set", "scheduler", "binpack");
    await shows(page, "Strategy", "Someone has saved another strategy since you began.", "draft-overtaken");
    assert.equal(await cpu.inputValue(), "0.9");

    await button(page, "Undo").click();
    await until("their strategy", async () => (await cpu.inputValue()) === "-0.3");
  });
});

describe("a node's page", () => {
  const cluster = new Cluster();
  before(async () => {
    await cluster.startServer();
    await cluster.addAgent("a");
  });
  after(() => cluster.close());

  it("cordons once on a double click, though the button has turned into Uncordon by the second", async (t) => {
    const page = await signedIn(t, cluster, "nodes/a");
    const sent: string[] = [];
    page.on("request", (request) => request.url().endsWith("cordon") && sent.push(request.url()));
    await button(page, "Cordon").click();
    await shows(page, "", "Cordon a: Done.");
    await button(page, "Uncordon").hover();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });

    cluster.run("node", "label", "a", "rack=later");
    await shows(page, "Labels", "later");
    assert.deepEqual(sent, [`${cluster.url}/api/v1/nodes/a/cordon`]);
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
