// Looking at pages. Set SCREENSHOTS to a directory to keep a picture of each that a test visits.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, type TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core";
import { launchChromium } from "./chromium";
import { type Cluster, PATIENCE_MS, until } from "./cluster";

let browser: Browser;
before(async () => {
  browser = await launchChromium();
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
  await signIn(page, token);
  return page;
}

export async function signIn(page: Page, token: string): Promise<void> {
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
  await badge(page, "live").waitFor();
}

export const badge = (page: Page, text: string): Locator => page.locator(".badge").getByText(text, { exact: true });
export const button = (page: Page, name: string): Locator => page.getByRole("button", { name, exact: true });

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

/** Waits until the table's rows, cut down to those columns, are as expected. */
export async function hasRows(page: Page, label: string, columns: number[], expected: string[][]): Promise<void> {
  let seen: unknown;
  await until(`the rows of ${label}`, async () => {
    seen = (await rowsOf(page, label)).map((row) => columns.map((column) => row[column]));
    return isDeepStrictEqual(seen, expected);
  }).catch(() => assert.deepEqual(seen, expected));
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
