import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, describe, it } from "node:test";
import { Cluster, MARKUP, until } from "./cluster";
import { badge, button, shows, signedIn } from "./pages";
import { clusterWith } from "./parts";

const numbers = (from: number, to: number) => Array.from({ length: to - from + 1 }, (_, n) => `${from + n}\n`).join("");

describe("a pod's output", () => {
  const cluster = new Cluster();
  before(async () => {
    await cluster.startServer();
    await cluster.addAgent("a");
    cluster.deploy({ name: "chatty", command: "seq 500; sleep 600" }, "--wait");
  });
  after(() => cluster.close());

  it("says where it is cut off, and can be had in full", async (t) => {
    const page = await signedIn(t, cluster, `pods/${cluster.podOf("chatty")}`);
    const log = page.getByRole("log");
    await shows(page, "Logs", "These are the last 200 lines.", "logs-cut");
    assert.equal(await log.textContent(), numbers(301, 500));

    const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download all").click()]);
    assert.equal(readFileSync(await download.path(), "utf8"), numbers(1, 500));
    await button(page, "Show more").click();
    await until("every line", async () => (await log.textContent()) === numbers(1, 500));
    assert.equal(await page.getByText("These are the last").count(), 0);
  });

  it("says that it is behind while its node is silent, and the rest of the page stays live", async (t) => {
    const page = await signedIn(t, cluster, `pods/${cluster.podOf("chatty")}`);
    await shows(page, "Logs", "500");
    await cluster.whileStalled("a", async () => {
      await shows(page, "Logs", "The output may be behind");
      await badge(page, "live").waitFor();
    });
    await page.getByText("The output may be behind").waitFor({ state: "detached" });
  });

  it("is still shown when the pod crashed and went more than 2,000 events ago", async (t) => {
    cluster.deploy({ name: "broken", command: "echo no database; exit 3", restart: "never" });
    const pod = cluster.podOf("broken");
    await until("the crash", () => cluster.pods("broken")[0]?.state === "Failed");
    cluster.run("rm", "broken", "--wait");
    const idle = Array.from({ length: 2100 }, (_, n) => ({ name: `idle-${n}`, replicas: 0, command: "true" }));
    cluster.run("deploy", cluster.write("idle.json", idle));

    const page = await signedIn(t, cluster, `pods/${pod}`);
    await shows(page, "Logs", "no database");
    await shows(page, "Events", "pod_failed", "pod-gone");
    await page.getByRole("link", { name: "Events" }).click();
    await shows(page, "The latest", "Only the last 2,000 are here.");
  });
});

describe("a container's output", () => {
  it("is followed, from both its streams, as text", async (t) => {
    const cluster = await clusterWith(t, "engine");
    if (!cluster) return;
    await cluster.startServer();
    await cluster.addAgent("a");
    const command = 'echo "$LINE"; echo complaint >&2; n=0; while echo "tick $n."; do n=$((n+1)); sleep 1; done';
    cluster.deploy(
      { name: "boxed", image: "localhost/busybox:1", pull: "never", env: { LINE: MARKUP }, command },
      "--wait",
    );

    const page = await signedIn(t, cluster, `pods/${cluster.podOf("boxed")}`);
    await shows(page, "Logs", MARKUP);
    await shows(page, "Logs", "complaint");
    const ticks = (await page.getByRole("log").innerText()).match(/tick/g)?.length ?? 0;
    await shows(page, "Logs", `tick ${ticks}.`, "logs-container");
    assert.equal(await page.locator("img, b").count(), 0);
  });
});
