import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { after, describe, it, type TestContext } from "node:test";
import { pathToFileURL } from "node:url";
import { paletteFor } from "../src/map/paint";
import { MARKUP, Sandbox, until } from "./cluster";
import { open, pixelsOf, rowsOf, shows } from "./pages";

const example = (name: string) => resolve("../examples", name);
const resources = { cpu: 8, memory: "16g" };

describe("a report", () => {
  const place = new Sandbox();
  after(() => place.close());
  const report = (t: TestContext, ...words: string[]) => {
    place.run(...words, "--html", "report.html");
    return open(t, pathToFileURL(resolve(place.directory, "report.html")).href, { offline: true });
  };

  it("of a placement has the map, the shares and each replica's ranking", async (t) => {
    const words = ["place", "--nodes", example("nodes.yaml"), example("web.yaml")];
    const { placed } = JSON.parse(place.run(...words, "--json")) as { placed: { node: string }[] };
    const page = await report(t, ...words);

    assert.deepEqual(
      (await rowsOf(page, "Replicas")).map((row) => row[1]),
      placed.map(({ node }) => node),
    );
    assert.deepEqual(
      (await rowsOf(page, "Spread over rack")).map((row) => row[1]),
      ["2", "2", "2"],
    );
    await page.getByRole("button", { name: "replica 1" }).click();
    await shows(page, "Why here?", `It spreads over rack, and ${placed[1]?.node} is in`, "report-place");
    await shows(page, "Why here?", "Nodes are compared line by line");
    await shows(page, "Why here?", "What the strategy makes of the node's free resources.");
  });

  it("of many deployments opens with the totals, and groups and searches its rows", async (t) => {
    const nodes = place.write("nodes.json", [
      { name: "small", resources: { cpu: 1, memory: "1g" } },
      { name: "gpu", count: 4, resources: { cpu: 64, memory: "64g", gpu: 2 } },
    ]);
    const trainers = Array.from({ length: 30 }, (_, n) => ({ name: `train-${n}`, resources: { cpu: 2, gpu: 1 } }));
    const specs = place.write("specs.json", [...trainers, { name: "huge", resources: { cpu: 100 } }]);
    const page = await report(t, "place", "--nodes", nodes, specs);

    await shows(page, "In all", "The GPUs are 100% taken, and 22 pods wait for one.", "report-totals");
    assert.deepEqual((await rowsOf(page, "Resources")).at(-1), ["gpu", "100%", "", "8 of 8", "22"]);
    assert.equal(await page.getByLabel("Colour by").inputValue(), "GPUs");
    const rows = await rowsOf(page, "Deployments");
    assert.deepEqual(
      rows.map((row) => row.slice(0, 4)),
      [
        ["train-8 and 21 like it", "2 cores, 1 gpu", "0", "22"],
        ["huge", "100 cores", "0", "1"],
        ["train-0 and 7 like it", "2 cores, 1 gpu", "8", "0"],
      ],
    );
    assert.match(rows[0]?.[4] ?? "", /^4 nodes are short of gpu .*; small is short of cpu/);

    await page.getByRole("button", { name: "and 21 like it" }).click();
    await shows(page, "Deployments", "1–10 of 22");
    await page.getByRole("button", { name: "Back to all" }).click();
    await page.getByRole("searchbox").fill("CPU Huge");
    await until("one row", async () => (await rowsOf(page, "Deployments")).length === 1);
    await page.getByRole("button", { name: "huge" }).click();
    await shows(page, "Why pending?", "lower its cpu from 100 to 60. It would then fit on gpu-1.");
  });

  it("shows markup as text, and lets the browser run no other script", async (t) => {
    const nodes = place.write("nodes.json", [{ name: MARKUP, labels: { rack: MARKUP }, resources }]);
    const specs = place.write("specs.json", {
      name: "web",
      replicas: 9,
      resources: { cpu: 1 },
      spreads: [{ attribute: "rack" }],
    });
    const page = await report(t, "place", "--nodes", nodes, specs);

    assert.equal((await rowsOf(page, "Spread over rack"))[0]?.[0], MARKUP);
    await shows(page, "Why pending?", "Short of cpu", "report-place-failing");
    assert.equal(await page.locator("img, b").count(), 0);
    assert.match(
      (await page.locator("meta[http-equiv]").getAttribute("content")) ?? "",
      /^default-src 'none';.*script-src 'sha256-[^' ]+';/,
    );
  });

  it("maps 10,000 nodes, and reaches the last by keyboard", async (t) => {
    const racks = Array.from({ length: 100 }, (_, n) => ({
      name: `r${n}`,
      count: 100,
      labels: { rack: `r${n}` },
      resources,
      used: { cpu: (n * 7) % 8 },
      status: n === 13 ? "dead" : "ready",
    }));
    const specs = place.write("specs.json", {
      name: "web",
      replicas: 1200,
      resources: { cpu: 1 },
      spreads: [{ attribute: "rack" }],
    });
    const page = await report(t, "place", "--nodes", place.write("nodes.json", racks), specs);
    await until("the dead rack", async () => (await pixelsOf(page, paletteFor(false).dead)) >= 100 * 36);
    await shows(page, "Map", "pods of web", "report-10k");

    await page.getByLabel("Group by").selectOption("node");
    await page.getByRole("application").press("End");
    await shows(page, "Map", /^r99-100: Ready/);
    assert.ok(await page.getByRole("application").evaluate((map) => map.scrollTop > 10_000));
  });

  it("of a size lists what to buy, what could go and the rehearsal", async (t) => {
    const nodes = ["a", "b"].map((zone) => ({ name: zone, count: 2, labels: { zone }, resources }));
    const cluster = place.write("cluster.json", {
      nodes,
      deployments: [{ name: "web", replicas: 4, resources: { cpu: 2 } }],
    });
    const types = place.write("types.json", [{ name: "eight", price: 1.5, resources }]);
    const page = await report(t, "size", cluster, "--types", types, "--survive", "zone");

    assert.deepEqual(await rowsOf(page, "Machines"), [
      ["eight", "a", "1", "1.5", "1.5"],
      ["eight", "b", "1", "1.5", "1.5"],
    ]);
    await shows(page, "Nodes that could go today", "a-1, b-1", "report-size");
    assert.equal((await rowsOf(page, "Losses")).length, 2);
  });

  it("of a simulation replays it", async (t) => {
    const scenario = place.write("day.json", {
      nodes: ["r1", "r2", "r3"].map((rack) => ({ name: rack, count: 2, labels: { rack }, resources })),
      deployments: [{ name: "web", replicas: 6, resources: { cpu: 2 } }],
      events: [{ at: "100s", kill: { rack: "r1" } }],
      until: "5m",
    });
    const page = await report(t, "simulate", scenario);
    await shows(page, "Timeline", "At 5m: 6 of 6 pods of web healthy", "report-simulate");
    assert.ok((await pixelsOf(page, paletteFor(false).dead)) > 0);

    await page.getByRole("button", { name: "Play" }).click();
    await shows(page, "Timeline", "At 0s: 0 of 6");
    await page.getByRole("button", { name: "Pause" }).click();
    await page.getByLabel("Moment").press("Home");
    for (const _ of ["healthy", "killed"]) await page.keyboard.press("ArrowRight");
    await shows(page, "Timeline", "At 1m40s: 4 of 6", "report-simulate-midway");
    assert.equal(await pixelsOf(page, paletteFor(false).dead), 0);
    assert.equal((await rowsOf(page, "Events"))[0]?.[1], "scenario");
  });

  it("of a simulation counts the pods of a node that is cut off alike in the timeline and the table", async (t) => {
    const scenario = place.write("day.json", {
      nodes: [{ name: "n", count: 3, resources }],
      deployments: [{ name: "web", replicas: 3, resources: { cpu: 2 } }],
      events: [{ at: "100s", disconnect: "n-1" }],
      until: "5m",
    });
    const page = await report(t, "simulate", scenario);
    await shows(page, "", "The pods on a node that is cut off keep running.", "report-cut-off");
    assert.deepEqual((await rowsOf(page, "Deployments"))[0]?.slice(1, 5), ["4 of 3", "", "3", "4"]);

    const slider = page.getByLabel("Moment");
    const seen: number[] = [];
    for (let moment = Number(await slider.getAttribute("max")); moment > 0; moment--) {
      await slider.fill(String(moment));
      await shows(page, "Timeline", `moment ${moment + 1} of`);
      seen.push(Number((await page.locator("output").innerText()).match(/: (\d+) of/)?.[1]));
    }
    assert.deepEqual([Math.min(...seen), Math.max(...seen)], [3, 4]);
  });

  it("of a trace compares the strategies' waits and allocation", async (t) => {
    const rows = ["a,vision,2,1,0,2h", "b,vision,2,1,1m,2h", "c,speech,16,4,2m,1h", "d,speech,64,0,0,1h"];
    writeFileSync(resolve(place.directory, "trace.csv"), ["name,project,cpu,gpu,arrival,duration", ...rows].join("\n"));
    const nodes = [{ name: "gpu", count: 2, resources: { cpu: 32, memory: "128g", gpu: 4 } }];
    const scenario = place.write("replay.json", { nodes, trace: "trace.csv", start_time: 0 });
    const page = await report(t, "simulate", scenario, "--compare", "spread,least_waste");

    await shows(
      page,
      "",
      "Never started, and so not among the waits: 1 pod under spread, 1 pod under",
      "report-replay",
    );
    assert.deepEqual(
      (await rowsOf(page, "Strategies")).map((row) => row.slice(0, 4)),
      [
        ["spread", "3", "1", "39m20s"],
        ["least_waste", "3", "1", "0s"],
      ],
    );
    assert.deepEqual(
      (await rowsOf(page, "Projects")).map((row) => row[0]),
      ["speech", "speech", "vision", "vision"],
    );
    await shows(page, "GPUs reserved", "50% on average until it ended at 2h1m");
    // At most 6 of the 8 GPUs are reserved at once.
    const chart = page.getByRole("img", { name: "GPUs over time, under least_waste" }).locator("path");
    assert.equal(Math.round(await chart.evaluate((path: SVGPathElement) => path.getBBox().height)), 75);
    await page.setViewportSize({ width: 390, height: 800 });
    await shows(page, "", "Never started, and", "report-replay-phone");
  });
});
