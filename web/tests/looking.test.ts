import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { paletteFor } from "../src/map/paint";
import { Cluster, MARKUP, until } from "./cluster";
import { hasRows, open, pixelsOf, rowsOf, shows, signedIn } from "./pages";

describe("an empty cluster", () => {
  const cluster = new Cluster();
  before(() => cluster.startServer());
  after(() => cluster.close());

  it("serves its files without a token, under a policy that lets nothing else in", async () => {
    for (const file of ["", "app.js", "app.css"]) {
      const response = await fetch(`${cluster.url}/${file}`);
      assert.equal(response.status, 200);
      assert.match(response.headers.get("content-security-policy") ?? "", /^default-src 'none';.*script-src 'self';/);
    }
  });

  it("refuses a wrong token, and asks again once a good one is revoked", async (t) => {
    const page = await open(t, cluster.url);
    await page.getByLabel("Token").fill("berth_wrong");
    await page.keyboard.press("Enter");
    await shows(page, "", "That is not a token of this server.", "sign-in-failing");

    await page.getByLabel("Token").fill(cluster.token("--name", "brief"));
    await page.getByRole("alert").waitFor({ state: "detached" });
    await page.keyboard.press("Enter");
    await shows(page, "", "No node has joined yet");
    cluster.run("token", "revoke", "brief");
    await shows(page, "", "The server no longer takes that token.");
  });

  it("says on each page what to do first, or what is not there", async (t) => {
    const page = await signedIn(t, cluster);
    await shows(page, "", "No node has joined yet", "cluster-empty");
    for (const [hash, text] of [
      ["deployments", "Nothing is deployed yet"],
      ["scheduler", "Deploy something to see where it would land."],
      ["events", "token_changed"],
      ["nodes/gone", 'There is no node "gone"'],
      ["pods/gone", 'There is no pod "gone"'],
      ["deployments/default/gone", "There is no deployment"],
      ["%", "There is no such page."],
    ] as const) {
      await page.goto(`${cluster.url}/#/${hash}`);
      await shows(page, "", text, `${hash.replace(/\W/g, "-")}-empty`);
    }
  });
});

describe("a busy cluster", () => {
  const cluster = new Cluster();
  before(async () => {
    await cluster.startServer();
    const labels = [["class=ssd", `note=${MARKUP}`], ["note=a\u202eb"]];
    for (const n of [1, 2, 3, 4, 5])
      await cluster.addAgent(`w${n}`, `rack=r${Math.ceil(n / 2)}`, ...(labels[n - 1] ?? []));
    cluster.deploy({ name: "big", resources: { cpu: 64 } });
    cluster.deploy({ name: "broken", command: "echo no database; exit 3" });
    cluster.deploy(
      {
        name: "db",
        project: "shop",
        resources: { cpu: 1, memory: "5g" },
        affinities: [{ attribute: "class", value: "ssd", weight: 80 }],
        env: { LINE: MARKUP },
        command: 'echo "$LINE"; sleep 600',
      },
      "--wait",
    );
    cluster.deploy(
      {
        name: "web",
        replicas: 6,
        resources: { cpu: 0.5, memory: "256m" },
        spreads: [{ attribute: "rack", targets: { r1: 50, r2: 33, r3: 17 } }],
        command: 'while echo "GET / 200 $BERTH_POD"; do sleep 1; done',
      },
      "--wait",
    );
  });
  after(() => cluster.close());

  it("has a map that picks out a deployment and is walked by keyboard", async (t) => {
    const page = await signedIn(t, cluster);
    await shows(page, "Nodes", "w5");
    assert.equal(await page.getByLabel("Group by").inputValue(), "rack");
    assert.equal(await pixelsOf(page, paletteFor(false).picked), 0);
    await page.getByLabel("Pick out").selectOption("web");
    await until("the pods on the map", () => pixelsOf(page, paletteFor(false).picked));
    await shows(page, "Map", "pods of web", "cluster-busy");

    await page.getByRole("application").focus();
    for (const key of ["Home", "PageDown", "ArrowRight"]) await page.keyboard.press(key);
    await shows(page, "Map", /^w4: Ready; \d+% utilised; \d pods?, 1 picked out$/);
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: "w4" }).waitFor();
  });

  it("shows a deployment's rollout, shares, pods, logs and events", async (t) => {
    const page = await signedIn(t, cluster, "deployments");
    await shows(page, "", "shop/db", "deployments-busy");
    await page.getByRole("link", { name: "web" }).click();

    assert.deepEqual(
      (await rowsOf(page, "Spread over rack")).map((row) => row.slice(0, 4)),
      [
        ["r1", "3", "50%", "50%"],
        ["r2", "2", "33%", "33%"],
        ["r3", "1", "17%", "17%"],
      ],
    );
    assert.equal((await rowsOf(page, "Pods")).length, 6);
    await shows(page, "Rollout", "6 of 6");
    await shows(page, "Events", "pod_healthy");
    await shows(page, "Logs", /(GET \/ 200 web-\w+\n){2}/, "deployment-busy");
  });

  it("tells why a pod is where it is, and why one is pending", async (t) => {
    const page = await signedIn(t, cluster, `pods/${cluster.pods("db")[0]?.id}`);
    await shows(page, "Why here?", /^It prefers .*, and w\d has that\.$/, "pod-busy");
    assert.deepEqual((await rowsOf(page, "Ranking"))[0]?.slice(0, 3), ["5Rule score decided", "80.00", "0.00"]);

    await page.goto(`${cluster.url}/#/deployments/default/big`);
    assert.deepEqual(await rowsOf(page, "Nodes ruled out"), [["Short of cpu", "5", ""]]);
    await shows(page, "Why pending?", "0 of 5 nodes fit", "deployment-pending");
    await page.goto(`${cluster.url}/#/deployments/default/broken`);
    await shows(page, "Logs", "no database", "deployment-failing");
  });

  it("shows markup in a label or a log line as text", async (t) => {
    const page = await signedIn(t, cluster, "nodes/w1");
    await shows(page, "Labels", MARKUP, "node-busy");
    assert.equal(await page.locator("img, b").count(), 0);
    await page.goto(`${cluster.url}/#/deployments/shop/db`);
    await shows(page, "Logs", MARKUP);
    assert.equal(await page.locator("img, b").count(), 0);
  });

  it("spells out the characters that reorder text", async (t) => {
    await shows(await signedIn(t, cluster, "nodes/w2"), "Labels", "a\\u202eb");
  });

  it("fits every page on a narrow screen, in the dark", async (t) => {
    const page = await signedIn(t, cluster, "", { viewport: { width: 360, height: 740 }, colorScheme: "dark" });
    await until("the dark map", () => pixelsOf(page, paletteFor(true).box));
    for (const [hash, card, text] of [
      ["", "Nodes", "w5"],
      ["deployments", "", "shop/db"],
      ["deployments/default/web", "Pods", "Running"],
      [`pods/${cluster.pods("web")[0]?.id}`, "Why here?", "winner"],
      ["nodes/w1", "Pods", "Running"],
      ["scheduler", "Preview", "Placed afresh"],
      ["events", "The latest", "web"],
      ["queue", "", "Queue"],
    ] as const) {
      await page.goto(`${cluster.url}/#/${hash}`);
      await shows(page, card, text, `narrow-${hash.split("/").length}-${hash.split("/")[0]}`);
    }
    await page.getByRole("button", { name: "Light theme" }).click();
    await page.goto(`${cluster.url}/#/`);
    await page.reload();
    await until("the light map", () => pixelsOf(page, paletteFor(false).box));
  });

  it("keeps the reasons in sight on a phone", async (t) => {
    const page = await signedIn(t, cluster, "deployments", { viewport: { width: 360, height: 740 } });
    for (const [hash, label] of [
      ["deployments", "Deployments"],
      ["deployments/default/big", "Pods"],
      ["queue", "Waiting"],
    ]) {
      await page.goto(`${cluster.url}/#/${hash}`);
      const box = await page.getByRole("table", { name: label }).getByText(/cpu/i).last().boundingBox();
      assert.ok(box && box.x + box.width <= 360, `the reason on ${hash} is out of sight`);
      await shows(page, "", "big", `phone-${label}`);
    }
  });

  it("words a deployment's placement rules", async (t) => {
    const page = await signedIn(t, cluster, "deployments/default/web");
    await shows(page, "Placement rules", "It spreads over rack, aiming for 50% on r1, 33% on r2, 17% on r3.");
    await page.goto(`${cluster.url}/#/deployments/shop/db`);
    await shows(page, "Placement rules", "It prefers nodes with class = ssd (weight 80).");
    cluster.deploy({
      name: "strict",
      replicas: 0,
      datacenters: ["east", "west"],
      constraints: [
        { attribute: "rack", operator: "in", value: ["r1", "r2"] },
        { attribute: "retiring", operator: "is_not_set" },
      ],
      affinities: [{ attribute: "class", value: "hdd", weight: -20 }],
      spreads: [{ attribute: "rack", max_skew: 1 }],
      max_per: { node: 2 },
      node_preference: "w1",
      tolerations: ["spot"],
      neighbours: [{ away_from: { deployments: ["noisy"], labels: { tier: "db" } }, attribute: "rack" }],
    });
    await page.goto(`${cluster.url}/#/deployments/default/strict`);
    await shows(page, "Placement rules", "east", "deployment-rules");
    assert.deepEqual(
      await page.getByRole("region", { name: "Placement rules" }).getByRole("listitem").allInnerTexts(),
      [
        "It runs only in the datacenter east or west.",
        "It runs only on nodes whose rack is one of r1, r2.",
        "It runs only on nodes without the label retiring.",
        "It tolerates the taints spot.",
        "It runs only in a rack without the pods of noisy with tier = db.",
        "It has at most 2 pods for each node.",
        "It prefers the node w1.",
        "It avoids nodes with class = hdd (weight -20).",
        "It spreads evenly over rack, never more than 1 pod apart.",
      ],
    );
  });

  it("keeps the map's settings and a search, in any case and order, for Back and a reload", async (t) => {
    const page = await signedIn(t, cluster);
    await page.getByLabel("Group by").selectOption("class");
    await page.getByLabel("Pick out").selectOption("shop/db");
    await page.getByRole("searchbox").pressSequentially("SSD Rack=r1");
    await hasRows(page, "Nodes", [0], [["w1"]]);
    await page.getByRole("link", { name: "w1" }).click();
    await shows(page, "Labels", "ssd");
    for (const comeBack of [() => page.goBack(), () => page.reload()]) {
      await comeBack();
      await shows(page, "Map", "pods of shop/db");
      await hasRows(page, "Nodes", [0], [["w1"]]);
      assert.equal(await page.getByLabel("Group by").inputValue(), "class");
    }
  });

  it("offers a read-only token nothing to change", async (t) => {
    const token = cluster.token("--role", "read");
    const page = await signedIn(t, cluster, "nodes/w1", {}, token);
    await shows(page, "", "read-only");
    await shows(page, "Labels", "ssd");
    assert.equal(await page.getByRole("button", { name: /Drain|Cordon/ }).count(), 0);
  });

  it("follows the loss of a node, and of the server, without a reload", async (t) => {
    const page = await signedIn(t, cluster, "", { colorScheme: "dark" });
    await shows(page, "Nodes", "w5");
    await cluster.kill("server");
    await shows(page, "", "The server does not answer", "cluster-offline");
    await cluster.kill("w5");
    await cluster.startServer();
    await page.getByText("live", { exact: true }).waitFor();
    cluster.run("cluster", "config", "set", "liveness.not_ready_after", "3s");
    cluster.run("cluster", "config", "set", "liveness.dead_after", "4s");

    await shows(page, "Nodes", "Dead", "cluster-failing");
    assert.ok((await pixelsOf(page, paletteFor(true).dead)) > 0);
  });
});
