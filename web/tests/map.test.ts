import assert from "node:assert/strict";
import { resolve } from "node:path";
import { after, describe, it, type TestContext } from "node:test";
import { pathToFileURL } from "node:url";
import { paletteFor } from "../src/map/paint";
import { Sandbox, until } from "./cluster";
import { open, pixelsOf, shows } from "./pages";

const resources = { cpu: 8, memory: "16g" };

describe("the map", () => {
  const sandbox = new Sandbox();
  after(() => sandbox.close());
  const mapOf = (t: TestContext, scenario: object) => {
    sandbox.run("simulate", sandbox.write("scenario.json", { until: "1m", ...scenario }), "--html", "map.html");
    return open(t, pathToFileURL(resolve(sandbox.directory, "map.html")).href);
  };

  for (const count of [60, 3000]) {
    it(`of ${count} nodes marks a picked-out pod on a cordoned one`, async (t) => {
      const page = await mapOf(t, {
        nodes: [
          { name: "a", resources },
          { name: "other", count, resources },
        ],
        deployments: [{ name: "web", node_preference: "a" }],
        events: [{ at: "30s", cordon: "a" }],
      });
      await until("the cordoned node", () => pixelsOf(page, paletteFor(false).closed));
      assert.ok((await pixelsOf(page, paletteFor(false).picked)) > 0);
      await shows(page, "Map", "pods of web", `map-cordoned-${count}`);
    });
  }

  it("tells long names apart", async (t) => {
    const long = "production-europe-west-general-purpose-worker";
    const names = ["prod-eu-worker-01", "prod-eu-worker-02", "prod-us-worker-01", `${long}-01`, `${long}-02`];
    const page = await mapOf(t, { nodes: names.map((name) => ({ name, resources })), deployments: [{ name: "web" }] });
    const drawn = new Set<string>();
    await page.exposeFunction("noteText", (text: string) => drawn.add(text));
    await page.addInitScript(`{
      const draw = CanvasRenderingContext2D.prototype.fillText;
      CanvasRenderingContext2D.prototype.fillText = function (...all) { noteText(all[0]); draw.apply(this, all); };
    }`);
    await page.reload();

    const labels = () => [...drawn].filter((text) => text.startsWith("prod"));
    await until("a label for each node", () => labels().length === names.length);
    assert.deepEqual(labels().slice(0, 3), names.slice(0, 3));
    await shows(page, "Map", "pods of web", "map-long-names");
  });
});
