import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { Cluster, until } from "./cluster";
import { badge, button, hasRows, open, shows, signedIn } from "./pages";

describe("a shared cluster", () => {
  const cluster = new Cluster();
  let shopToken: string;
  before(async () => {
    await cluster.startServer();
    await cluster.addAgent("a");
    cluster.deploy({ name: "web", project: "shop" }, "--wait");
    cluster.deploy({ name: "ledger", project: "bank" }, "--wait");
    cluster.run("project", "set", "shop", "--allow", "processes");
    shopToken = cluster.token("--role", "deploy", "--project", "shop", "--name", "shop-ci");
  });
  after(() => cluster.close());

  it("shows a project's token its own deployments on every page, and nothing to do to the cluster", async (t) => {
    const page = await signedIn(t, cluster, "deployments", {}, shopToken);
    await badge(page, "project shop").waitFor();
    for (const [hash, card, text] of [
      ["deployments", "", "shop/web"],
      ["", "Nodes", "Ready"],
      ["nodes/a", "Pods", "shop/web"],
      [`pods/${cluster.podOf("web")}`, "Logs", "No output yet."],
      ["queue", "Projects", "shop"],
      ["scheduler", "Preview", "Placed afresh"],
      ["events", "The latest", "shop/web"],
      ["audit", "", "Only an admin token can read the audit log."],
    ] as const) {
      await page.goto(`${cluster.url}/#/${hash}`);
      await shows(page, card, text, `project-${hash.split("/")[0]}`);
      assert.doesNotMatch(await page.locator("main").innerText(), /ledger|bank/);
      assert.equal(await page.getByRole("button", { name: /Drain|Cordon|Rebalance|Save/ }).count(), 0);
    }
    assert.equal(await page.getByRole("link", { name: "Audit" }).count(), 0);
  });

  it("tells an expired token from a wrong one", async (t) => {
    const headers = { authorization: `Bearer ${cluster.token("--name", "brief", "--expires", "1s")}` };
    await until("its expiry", async () => (await fetch(`${cluster.url}/api/v1/status`, { headers })).status === 401);
    const page = await open(t, cluster.url);
    await page.getByLabel("Token").fill(headers.authorization.replace("Bearer ", ""));
    await page.keyboard.press("Enter");
    await shows(page, "", "The token brief has expired");
  });

  it("names the token behind a change, in the events and the audit", async (t) => {
    const page = await signedIn(t, cluster, "deployments/shop/web", {}, shopToken);
    await button(page, "Scale…").click();
    await page.getByLabel("Replicas").fill("0");
    await button(page, "Scale").click();
    await shows(page, "Events", "from 1 to 0 replicas · by shop-ci");
    const headers = { authorization: `Bearer ${shopToken}` };
    assert.equal((await fetch(`${cluster.url}/api/v1/nodes/a/cordon`, { method: "POST", headers })).status, 403);

    const admin = await signedIn(t, cluster);
    await admin.getByRole("link", { name: "Audit" }).click();
    await admin.getByRole("searchbox").fill("shop-ci");
    await hasRows(
      admin,
      "Audit",
      [1, 4],
      [
        ["shop-ci", "refused"],
        ["shop-ci", "done"],
        ["admin.token", "done"],
      ],
    );
    await shows(admin, "", "POST projects/shop/deployments/web/scale", "audit");
  });
});

describe("a deployment on its second day", () => {
  const cluster = new Cluster();
  before(async () => {
    await cluster.startServer();
    await cluster.addAgent("a");
    for (const MODE of ["first", "second", "third"])
      cluster.deploy({ name: "web", env: { MODE }, command: 'echo "in $MODE mode"; sleep 600' }, "--wait");
  });
  after(() => cluster.close());

  it("lists its versions, and rolls back to one by a plan", async (t) => {
    const page = await signedIn(t, cluster, "deployments/default/web");
    await hasRows(
      page,
      "History",
      [0, 2, 4],
      [
        ["3", "admin.token", "current"],
        ["2", "admin.token", "Roll back…"],
        ["1", "admin.token", "Roll back…"],
      ],
    );
    await shows(page, "History", /MODE.*second.*→.*third/, "deployment-history");
    await button(page, "Roll back…").last().click();
    await page
      .getByRole("dialog")
      .getByText(/MODE.*third.*→.*first/)
      .waitFor();
    await shows(page, "", "Roll web back to version 1", "rollback");
    await button(page, "Roll back").click();
    await shows(page, "Logs", "in first mode");
  });

  it("shows a spec that deploys unchanged", async (t) => {
    const page = await signedIn(t, cluster, "deployments/default/web");
    const spec = await page.getByRole("region", { name: "Spec" }).locator("pre").innerText();
    writeFileSync(join(cluster.directory, "shown.yaml"), spec);
    assert.match(cluster.run("deploy", "shown.yaml"), /unchanged/);
  });

  it("shows what a pod uses", async (t) => {
    cluster.deploy({ name: "busy" }, "--wait");
    const page = await signedIn(t, cluster, "deployments/default/busy");
    await shows(page, "Pods", /^[\d.]+ [KM]iB$/);
    await page.goto(`${cluster.url}/#/pods/${cluster.podOf("busy")}`);
    await until("its use", async () => /Memory in use\s+[\d.]+ [KM]iB/.test(await page.locator("main").innerText()));
  });

  it("that scales itself says how, and is not scaled by hand", async (t) => {
    cluster.deploy({ name: "elastic", resources: { cpu: 0.5 }, autoscale: { min: 1, max: 4, cpu: "70%" } });
    const page = await signedIn(t, cluster, "deployments/default/elastic");
    await shows(page, "Autoscaling", "It keeps 1 to 4 replicas, so that they use about 70%", "deployment-autoscale");
    assert.equal(await button(page, "Scale…").count(), 0);
  });
});
