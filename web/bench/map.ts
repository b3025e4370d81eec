// How smoothly the map of a live server with 10,000 agents draws. It needs `fleet`, from bench/, beside the binary.

import { spawn } from "node:child_process";
import { dirname, join } from "node:path";
import { launchChromium } from "../tests/chromium";
import { BERTH, Cluster, until } from "../tests/cluster";

const NODES = 10_000;
const FRAMES = 900;

const cluster = new Cluster();
await cluster.startServer({});
const racks = Array.from({ length: 100 }, (_, n) => ({
  name: `r${n}`,
  count: NODES / 100,
  labels: { rack: `r${n}` },
  resources: { cpu: 8, memory: "16g" },
}));
const fleet = spawn(
  join(dirname(BERTH), "fleet"),
  [new URL(cluster.url).host, cluster.write("nodes.json", racks), "300"],
  {
    cwd: cluster.directory,
    env: { BERTH_TOKEN: cluster.secret("join.token") },
  },
);
const browser = await launchChromium();
try {
  await until("the agents", () => cluster.json<{ nodes: { Ready: number } }>("status").nodes.Ready > NODES);
  cluster.deploy({ name: "web", replicas: 1200, resources: { cpu: 2 }, spreads: [{ attribute: "rack" }] });
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  await page.goto(cluster.url);
  await page.getByLabel("Token").fill(cluster.secret("admin.token"));
  const start = performance.now();
  await page.keyboard.press("Enter");
  await page.locator("canvas[width]").waitFor();
  console.log(`From signing in to the map: ${Math.round(performance.now() - start)} ms`);
  await page.getByLabel("Pick out").selectOption("web");

  // Every frame scrolls, and so paints anew, while the page goes on asking the server for the nodes.
  const gaps = await page.getByRole("application").evaluate(async (map, frames) => {
    const times: number[] = [];
    for (let frame = 0; frame <= frames; frame++) {
      map.scrollTop = (frame * 7) % (map.scrollHeight - map.clientHeight);
      times.push(await new Promise<number>(requestAnimationFrame));
    }
    return times.slice(1).map((time, i) => time - (times[i] ?? time));
  }, FRAMES);
  const at = (share: number) => gaps.sort((a, b) => a - b)[Math.ceil(share * FRAMES) - 1]?.toFixed(1);
  console.log(`Between frames: median ${at(0.5)} ms, 99th percentile ${at(0.99)} ms, longest ${at(1)} ms`);
} finally {
  await browser.close();
  fleet.kill();
  await cluster.close();
}
