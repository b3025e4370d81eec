import assert from "node:assert/strict";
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
    await shows(page, "Why here?", `${placed[1]?.node} beat`, "report-place");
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
});
