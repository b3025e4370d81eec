// A real server with real agents. BERTH names the binary.

import assert from "node:assert/strict";
import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  closeSync,
  constants,
  existsSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const BERTH = resolve(process.env.BERTH ?? "../build/release/berth");
export const MARKUP = `<img src=x onerror="document.title='ran'"></script><b>bold</b>`;
/** How long a wait may take. Only a failing test waits this long. */
export const PATIENCE_MS = 30_000;

const QUICK_HEARTBEATS = { heartbeat: "200ms", check: "200ms" };

export async function until<T>(what: string, look: () => T | Promise<T>): Promise<NonNullable<T>> {
  for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(50)) {
    const seen = await look();
    if (seen) return seen;
  }
  throw new Error(`gave up waiting for ${what}`);
}

/** A directory, and the command line cut off from the settings of whoever runs the tests. */
export class Sandbox {
  readonly directory = mkdtempSync(join(tmpdir(), "berth-web-"));
  readonly env: NodeJS.ProcessEnv = {
    PATH: process.env.PATH,
    HOME: this.directory,
    DOCKER_HOST: `unix://${this.directory}/none`,
    BERTH_NAMES: "off",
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

export class Cluster extends Sandbox {
  private readonly daemons = new Map<string, ChildProcess>();
  url = "127.0.0.1:0";
  /** For every server, and every agent, that is started from now on. */
  serverFlags: string[] = [];
  agentFlags: string[] = [];

  private launch(name: string, ...words: string[]): void {
    const options = { cwd: this.directory, env: this.env, stdio: "ignore" } as const;
    this.daemons.set(name, spawn(BERTH, [...words, "--data-dir", name, "--cpu", "4", "--memory", "8g"], options));
  }

  secret(name: string): string {
    return readFileSync(join(this.directory, "server", name), "utf8").trim();
  }

  private async launchServer(name: string, listen: string, liveness: object): Promise<string> {
    const address = join(this.directory, name, "address");
    rmSync(address, { force: true });
    const config = this.write("config.json", { liveness });
    this.launch(name, "server", "--mode", "master", "--listen", listen, "--config", config, ...this.serverFlags);
    return until(name, () => existsSync(address) && readFileSync(address, "utf8").trim()) as Promise<string>;
  }

  /** A server that has run before starts at the same address. */
  async startServer(liveness: object = QUICK_HEARTBEATS): Promise<void> {
    this.url = await this.launchServer("server", this.url, liveness);
    Object.assign(this.env, { BERTH_ADDR: this.url, BERTH_TOKEN: this.secret("admin.token") });
  }

  /** Starts a further server on the same store. Pages, commands and new agents use that one from then on. */
  async addServer(name: string): Promise<void> {
    this.url = this.env.BERTH_ADDR = await this.launchServer(name, "127.0.0.1:0", QUICK_HEARTBEATS);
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
      ...this.agentFlags,
      ...labels.flatMap((label) => ["--label", label]),
    );
    await until(name, () => this.json<{ name: string }[]>("nodes").some((node) => node.name === name));
  }

  async kill(name: string): Promise<void> {
    const daemon = this.daemons.get(name);
    if (daemon?.kill("SIGKILL")) await once(daemon, "exit");
  }

  /** The daemon keeps its connections open meanwhile, and answers nothing. */
  async whileStalled(name: string, look: () => Promise<void>): Promise<void> {
    const daemon = this.daemons.get(name);
    assert.ok(daemon?.kill("SIGSTOP"));
    try {
      await look();
    } finally {
      daemon?.kill("SIGCONT");
    }
  }

  token(...flags: string[]): string {
    return this.json<{ token: string }>("token", "create", ...flags).token;
  }

  json<T>(...words: string[]): T {
    return JSON.parse(this.run(...words, "--json"));
  }

  deploy(spec: object, ...flags: string[]): void {
    const usual = { command: "sleep 600", update: { min_healthy: 0 }, stop_grace: "1s" };
    this.run("deploy", this.write("spec.json", { ...usual, ...spec }), ...flags);
  }

  pods(deployment: string): { id: string; node: string; state: string; version: number }[] {
    return this.json("pods", deployment);
  }

  /** The id of the deployment's first pod. */
  podOf(deployment: string): string {
    const [pod] = this.pods(deployment);
    assert.ok(pod, `${deployment} has no pod`);
    return pod.id;
  }

  /** Pods outlive their agents, so each is stopped through its shim. */
  override async close(): Promise<void> {
    for (const name of this.daemons.keys()) await this.kill(name);
    const homes = [...this.daemons.keys()].map((name) => join(this.directory, name, "pods")).filter(existsSync);
    const pods = homes.flatMap((home) => readdirSync(home).map((pod) => join(home, pod)));
    await until("the pods to end", () => pods.map(hasEnded).every(Boolean));
    await super.close();
  }
}

/** Asks the pod's shim to stop it. Returns true once the shim is gone, and its FIFO has no reader. */
function hasEnded(pod: string): boolean {
  try {
    const control = openSync(join(pod, "control"), constants.O_WRONLY | constants.O_NONBLOCK);
    writeSync(control, "s");
    closeSync(control);
    return false;
  } catch {
    return true;
  }
}
