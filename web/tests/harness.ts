// A real server with real agents, and Chromium to look at it. Set BERTH to the binary, and SCREENSHOTS to a directory to
// keep a picture of every page that a test visits.

import assert from "node:assert/strict";
import { type ChildProcess, execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, before, type TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";

export const BERTH = resolve(process.env.BERTH ?? "../build/release/berth");
export const MARKUP = `<img src=x onerror="document.title='ran'"></script><b>bold</b>`;
/** Only a failing test uses it up. */
const PATIENCE_MS = 30_000;

export async function until<T>(what: string, look: () => T | Promise<T>): Promise<NonNullable<T>> {
  for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(50)) {
    const seen = await look();
    if (seen) return seen;
  }
  throw new Error(`gave up waiting for ${what}`);
}

/** A directory, and the command line cut off from the settings of whoever runs the tests. */
export class Workplace {
  readonly directory = mkdtempSync(join(tmpdir(), "berth-web-"));
  readonly env: NodeJS.ProcessEnv = {
    PATH: process.env.PATH,
    HOME: this.directory,
    DOCKER_HOST: `unix://${this.directory}/none`,
  };

  run(...words: string[]): string {
    const done = spawnSync(BERTH, words, {
      cwd: this.directory,
      env: this.env,
      encoding: "utf8",
      maxBuffer: 2 ** 28,
      timeout: PATIENCE_MS,
    });
    assert.ok(done.status === 0 || done.status === 2, `${words.join(" ")}: ${done.stderr}`);
    return done.stdout;
  }

  write(name: string, content: object): string {
    writeFileSync(join(this.directory, name), JSON.stringify(content));
    return name;
  }

  async close(): Promise<void> {
    rmSync(this.directory, { recursive: true, force: true });
  }
}

export class Cluster extends Workplace {
  private readonly daemons = new Map<string, ChildProcess>();
  url = "127.0.0.1:0";

  private launch(name: string, ...words: string[]): void {
    const options = { cwd: this.directory, env: this.env, stdio: "ignore" } as const;
    this.daemons.set(name, spawn(BERTH, [...words, "--data-dir", name, "--cpu", "4", "--memory", "8g"], options));
  }

  secret(name: string): string {
    return readFileSync(join(this.directory, "server", name), "utf8").trim();
  }

  /** At the address that it had before, if it has run. */
  async startServer(): Promise<void> {
    const address = join(this.directory, "server/address");
    rmSync(address, { force: true });
    const config = this.write("config.json", { liveness: { heartbeat: "200ms", check: "200ms" } });
    this.launch("server", "server", "--mode", "master", "--listen", this.url, "--config", config);
    await until("the server", () => existsSync(address));
    this.url = this.secret("address");
    Object.assign(this.env, { BERTH_ADDR: this.url, BERTH_TOKEN: this.secret("admin.token") });
  }

  async addAgent(name: string, ...labels: string[]): Promise<void> {
    this.launch(
      name,
      "agent",
      "--join",
      this.url,
      "--token",
      this.secret("join.token"),
      "--name",
      name,
      ...labels.flatMap((label) => ["--label", label]),
    );
    await until(name, () => this.json<{ name: string }[]>("nodes").some((node) => node.name === name));
  }

  async kill(name: string): Promise<void> {
    const daemon = this.daemons.get(name);
    if (daemon?.kill("SIGKILL")) await once(daemon, "exit");
  }

  json<T>(...words: string[]): T {
    return JSON.parse(this.run(...words, "--json"));
  }

  deploy(spec: object, ...flags: string[]): void {
    const usual = { command: "sleep 600", update: { min_healthy: 0 }, stop_grace: "1s" };
    this.run("deploy", this.write("spec.json", { ...usual, ...spec }), ...flags);
  }

  pods(deployment: string): { id: string; node: string; state: string }[] {
    return this.json("pods", deployment);
  }

  /** Pods outlive their agents, so each is stopped through the control file of its shim. */
  override async close(): Promise<void> {
    for (const name of this.daemons.keys()) await this.kill(name);
    for (const name of this.daemons.keys()) await stopPodsIn(join(this.directory, name, "pods"));
    await super.close();
  }
}

async function stopPodsIn(pods: string): Promise<void> {
  const linesOf = (file: string) => (existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean) : []);
  for (const pod of existsSync(pods) ? readdirSync(pods) : []) {
    const [shim] = linesOf(join(pods, pod, "shim.pid"));
    const lives = () => {
      try {
        return readFileSync(`/proc/${shim}/cmdline`, "utf8").includes(pod);
      } catch {
        return false;
      }
    };
    if (lives()) writeFileSync(join(pods, pod, "control"), "s", { flag: "r+" });
    await until(`the end of ${pod}`, () => !lives());
    spawnSync("rmdir", linesOf(join(pods, pod, "cgroups")));
  }
}

let browser: Browser;
before(async () => {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
});
after(() => browser.close());

/** A page whose test fails on a script's error, a breach of the security policy or a request to anywhere else. */
export async function open(test: TestContext, url: string, options: BrowserContextOptions = {}): Promise<Page> {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on(
    "console",
    (message) => /Content Security Policy|Trusted/.test(message.text()) && faults.push(message.text()),
  );
  page.on("request", (request) => request.url().startsWith(url) || faults.push(`asked for ${request.url()}`));
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

export async function signedIn(
  test: TestContext,
  cluster: Cluster,
  hash = "",
  options?: BrowserContextOptions,
  token = cluster.secret("admin.token"),
): Promise<Page> {
  const page = await open(test, cluster.url, options);
  await page.goto(`${cluster.url}/#/${hash}`);
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
  await page.getByText("live", { exact: true }).waitFor();
  return page;
}

/** Waits for the text in the card of that title, checks that the page is no wider than its window, and keeps a picture. */
export async function shows(page: Page, card: string, text: string | RegExp, picture = ""): Promise<void> {
  await (card ? page.getByRole("region", { name: card, exact: true }) : page).getByText(text).first().waitFor();
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "the page scrolls sideways");
  if (!picture || !process.env.SCREENSHOTS) return;
  await sleep(500);
  await page.screenshot({ path: join(process.env.SCREENSHOTS, `${picture}.png`), fullPage: true });
}

/** The cells of each row of the table. */
export async function rowsOf(page: Page, label: string): Promise<string[][]> {
  const rows = page.getByRole("table", { name: label, exact: true }).locator("tbody tr");
  await rows.first().waitFor();
  return rows.evaluateAll((all) => all.map((row) => [...row.children].map((cell) => cell.textContent?.trim() ?? "")));
}

/** How many pixels of the map have that colour. */
export function pixelsOf(page: Page, colour: string): Promise<number> {
  return page.locator("canvas").evaluate((canvas: HTMLCanvasElement, hex) => {
    const wanted = [1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16));
    const data = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
    let pixels = 0;
    for (let i = 0; i < data.length; i += 4) if (wanted.every((value, part) => data[i + part] === value)) pixels++;
    return pixels;
  }, colour);
}
