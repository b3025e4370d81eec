import { execFileSync } from "node:child_process";
import { type Browser, chromium } from "playwright-core";

/** The one on the PATH. */
export function launchChromium(): Promise<Browser> {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
