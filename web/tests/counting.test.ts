import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import type { Page } from "playwright-core";
import { Cluster, until } from "./cluster";
import { badge, button, hasRows, shows, signedIn } from "./pages";

async function stepsOf(page: Page): Promise<string[]> {
  return (await page.locator(".steps > div").allInnerTexts()).map((step) => step.replace(/\s+/g, " "));
}

describe("the counts", () => {
  const cluster = new Cluster();
  const batch = { kind: "batch", update: undefined };
  before(async () => {
    await cluster.startServer();
    await cluster.addAgent("a");
  });
  after(() => cluster.close());

  it("of a stopped deployment claim no placed replica", async (t) => {
    cluster.deploy({ name: "web", replicas: 3 }, "--wait");
    cluster.run("stop", "web");
    cluster.run("scale", "web", "5");
    const page = await signedIn(t, cluster, "deployments/default/web");
    await shows(page, "Rollout", "It is stopped.", "deployment-stopped");
    assert.deepEqual(await stepsOf(page), []);
    await page.goto(`${cluster.url}/#/deployments?search=web`);
    await hasRows(page, "Deployments", [1, 2], [["stopped", "none"]]);
  });

  it("of a batch say that it finished, and never exceed its replicas", async (t) => {
    cluster.deploy({ ...batch, name: "job", replicas: 3, command: "true" }, "--wait");
    const page = await signedIn(t, cluster, "deployments?search=job");
    await hasRows(page, "Deployments", [1, 2], [["finished", "3 of 3 finished"]]);

    cluster.run("scale", "job", "1");
    await page.getByRole("link", { name: "job" }).click();
    await shows(page, "Rollout", "2 more finished before it was scaled down to 1.", "deployment-finished");
    assert.deepEqual(await stepsOf(page), ["Placed 1 of 1", "At version 1 1 of 1", "Finished 1 of 1"]);
  });

  it("of a sweep leave out the replicas that wait their turn", async (t) => {
    cluster.deploy({ ...batch, name: "sweep", replicas: 5, parallelism: 2 });
    const page = await signedIn(t, cluster, "deployments/default/sweep");
    await shows(page, "Rollout", "Placed");
    assert.deepEqual(await stepsOf(page), ["Placed 2 of 5", "At version 1 2 of 5", "Finished 0 of 5"]);
  });

  it("leave out a running pod that fails its check, which is not ready", async (t) => {
    cluster.deploy({ name: "deaf", healthcheck: { command: "exit 7", interval: "200ms" } });
    await until("the pod to run", () => cluster.pods("deaf")[0]?.state === "Running");
    const page = await signedIn(t, cluster, "deployments?search=deaf");
    await hasRows(page, "Deployments", [2], [["0 of 1 healthy"]]);
    await page.getByRole("link", { name: "deaf" }).click();
    await hasRows(page, "Pods", [1], [["not ready"]]);
    await shows(page, "Pods", /check.*7/);
    await page.getByRole("table", { name: "Pods" }).getByRole("link").first().click();
    await page
      .getByRole("status")
      .filter({ hasText: /check.*7/ })
      .waitFor();
    assert.match((await badge(page, "not ready").getAttribute("class")) ?? "", /warn/);
    await shows(page, "", "not ready", "pod-not-ready");
  });

  it("of a system deployment that no node matches come with a warning", async (t) => {
    cluster.deploy({ name: "nowhere", kind: "system", constraints: [{ attribute: "rack", value: "z" }] });
    const page = await signedIn(t, cluster, "deployments/default/nowhere");
    await page
      .locator("main > .notice.warn")
      .filter({ hasText: /no node matches/i })
      .first()
      .waitFor();
    await shows(page, "Rollout", "It has no replicas.", "deployment-warned");
  });

  it("of a table's pages start again with each search, and survive Back", async (t) => {
    const idle = Array.from({ length: 60 }, (_, n) => ({ name: `idle-${n}`, replicas: 0, command: "true" }));
    cluster.run("deploy", cluster.write("idle.json", idle));
    const page = await signedIn(t, cluster, "deployments");
    await button(page, "Next").click();
    await shows(page, "", "26–50 of");
    await page.getByRole("searchbox").fill("IDLE");
    await shows(page, "", "1–25 of 60");

    await button(page, "Next").click();
    await page.getByRole("link", { name: "Queue" }).click();
    await shows(page, "Projects", "default");
    await page.goBack();
    await shows(page, "", "26–50 of 60");
  });
});
