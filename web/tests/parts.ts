// A real etcd or container engine, of the test's own.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { TestContext } from "node:test";
import { Cluster } from "./cluster";

/** A cluster, not yet started, that uses the part. If the machine lacks the part, the test is skipped and gets none. */
export async function clusterWith(test: TestContext, name: "etcd" | "engine"): Promise<Cluster | undefined> {
  const part = spawn("/usr/bin/python3", ["-B", "tests/parts.py", name], {
    env: { PATH: process.env.PATH, PYTHONPATH: "../tests/e2e" },
    stdio: ["pipe", "pipe", "inherit"],
  });
  const ended = once(part, "exit");
  const cluster = new Cluster();
  test.after(async () => {
    await cluster.close().finally(() => part.stdin.end());
    await ended;
  });
  for await (const line of createInterface(part.stdout)) {
    const { flags, unavailable } = JSON.parse(line);
    if (unavailable) return void test.skip(unavailable);
    cluster[name === "etcd" ? "serverFlags" : "agentFlags"] = flags;
    return cluster;
  }
  throw new Error(`the ${name} did not start`);
}
