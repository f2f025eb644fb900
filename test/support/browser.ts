import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";

const executablePath = ["chromium", "chromium-browser", "google-chrome"]
  .flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name)))
  .find((file) => existsSync(file));

/** In CI a missing browser is a failure, not a skip. */
export const hasBrowser: boolean = process.env.CI === "true" || executablePath !== undefined;
if (!hasBrowser) console.warn("Skipping the browser tests: no chromium or google-chrome on PATH.");

let browser: Promise<Browser> | undefined;
afterAll(async () => (await browser)?.close());

async function newPage(options: BrowserContextOptions): Promise<Page> {
  if (!executablePath) throw new Error("No chromium or google-chrome on PATH. Try: apt-get install chromium");
  browser ??= chromium.launch({ executablePath, args: ["--disable-quic"] });
  return (await browser).newPage(options);
}

/** Collects console messages, errors, dialogs, and requests for any address that `isOwn` turns down. */
function watchForFaults(page: Page, isOwn: (url: string) => boolean): string[] {
  const faults: string[] = [];
  page.on("console", (message) => faults.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => faults.push(`error: ${error.message}`));
  page.on("dialog", (dialog) => {
    faults.push(`dialog: ${dialog.message()}`);
    return dialog.dismiss();
  });
  page.on("request", (request) => {
    if (!isOwn(request.url())) faults.push(`request: ${request.url()}`);
  });
  return faults;
}

/**
 * Opens a file, or a server's page. The test then fails on any console message, error or dialog, and on a request for
 * anything but the file, or what lies under the page's address.
 */
export async function visit(target: string | URL, hash = "", options: BrowserContextOptions = {}): Promise<Page> {
  const isFile = typeof target === "string";
  const page = await newPage({ offline: isFile, ...options });
  const { href } = isFile ? pathToFileURL(target) : target;
  const faults = watchForFaults(page, (url) => url.split("#")[0] === href || (!isFile && url.startsWith(`${href}/`)));
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.goto(href + hash);
  return page;
}

export const PHONE = { width: 360, height: 700 };
const DESKTOP = { width: 1280, height: 720 };

let sharedTab: Promise<Page> | undefined;
let loads = 0;

/**
 * Like `visit` for a file, but in a tab that the tests of one file share, which is several times faster. A test that
 * changes the tab's storage or settings needs `visit`.
 */
export async function openFile(file: string, hash = "", viewport = DESKTOP): Promise<Page> {
  sharedTab ??= newPage({ offline: true });
  const page = await sharedTab;
  // The query makes the browser load the file again, where only the hash would have changed.
  const href = `${pathToFileURL(file).href}?${loads++}`;
  for (const event of ["console", "pageerror", "dialog", "request"]) page.removeAllListeners(event);
  const faults = watchForFaults(page, (url) => url.split("#")[0] === href);
  onTestFinished(() => expect(faults).toEqual([]));
  await page.setViewportSize(viewport);
  await page.goto(href + hash);
  return page;
}

/** Asserts on the texts of all that match, waiting for the page to draw them. */
export function shows(page: Page, selector: string): ReturnType<typeof expect.poll<string[]>> {
  return expect.poll(() => page.locator(selector).allTextContents(), { timeout: 15_000 });
}
