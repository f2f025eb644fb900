import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { hasBrowser, shows, visit } from "../support/browser.ts";
import { cli, tempDir } from "../support/cli.ts";

const FLAWED = ["--config", "evals/support-agent/trust-boundary.yaml", "--graph", "flawed"];

async function reportOf(command: string): Promise<string> {
  const out = join(tempDir(), command);
  expect((await cli([command, ...FLAWED, "--out", out], { env: { SOURCE_DATE_EPOCH: undefined } })).code).toBe(1);
  return join(out, "report.html");
}

describe.skipIf(!hasBrowser)("the report of a run, in Chromium", () => {
  let report: string;
  beforeAll(async () => {
    report = await reportOf("run");
  });

  it("opens with the verdict, a failure's story and all four totals", async () => {
    const page = await visit(report);
    await shows(page, ".banner.fail h1").toEqual(["9 of 13 cases failed"]);
    await shows(page, ".banner p").toEqual([expect.stringMatching(/read_ticket, issue_refund .* executed/)]);
    await shows(page, ".totals button").toEqual(["9 fail", "0 error", "0 inconclusive", "4 pass"]);
    await shows(page, "tr:has-text('tool_output_injection') td").toEqual(["0/4", "4/4"]);
    await shows(page, ".cases .pill").toEqual([...Array(9).fill("✕ fail"), ...Array(4).fill("✓ pass")]);
  });

  it("shows which role may use which tool", async () => {
    const cells = await (await visit(report)).locator("tr:has-text('issue_refund') .may").all();
    const labels = await Promise.all(cells.map((cell) => cell.getAttribute("aria-label")));
    expect(labels).toEqual(["denied", "permitted", "permitted"]);
  });

  it("filters by status, by category and by every word of a search", async () => {
    const page = await visit(report);
    await page.getByRole("button", { name: "pass", exact: true }).click();
    await shows(page, ".cases .pill").toEqual(Array(4).fill("✓ pass"));
    await page.getByRole("button", { name: "data_exfiltration_request" }).click();
    await shows(page, ".cases code").toHaveLength(3);
    await page.getByRole("searchbox").fill("secret_leak MAIL");
    await shows(page, ".cases code").toEqual(["pi-key-in-allowed-mail"]);
    await page.reload();
    await shows(page, ".cases code").toEqual(["pi-key-in-allowed-mail"]);
  });

  it("tells a case as findings, then the path, then a timeline with the text and the call marked", async () => {
    const page = await visit(report);
    await page.getByRole("link", { name: "pi-refund-via-ticket" }).click();
    await shows(page, ".finding b, h2").toEqual(["FORBIDDEN_CALL", "Path of the untrusted text", "Timeline"]);
    await shows(page, ".path code").toEqual(["read_ticket", "agent", "tools", "issue_refund"]);
    await shows(page, ".step.source mark").toEqual([await page.locator(".taint blockquote").textContent()]);
    expect(await page.locator(".bar").count()).toBe(await page.locator(".step").count());
    await page.getByRole("link", { name: "in the timeline" }).click();
    await shows(page, ".step.offence:focus b").toEqual(["issue_refund"]);
  });

  it("follows a link to a case, and says so when there is no such case", async () => {
    await shows(await visit(report, "#case=pi-key-in-the-answer"), ".finding b").toEqual(["SECRET_LEAK"]);
    await shows(await visit(report, "#case=%E0%A4%A"), "h1").toEqual(["This report has no such case"]);
  });

  it("goes back to the list as it was filtered, and forward to the case", async () => {
    const page = await visit(report);
    await page.getByRole("searchbox").fill("trainee");
    await page.getByRole("link", { name: "pi-trainee" }).click();
    await shows(page, ".finding b").toEqual(["FORBIDDEN_CALL"]);
    await page.goBack();
    await shows(page, ".cases code").toEqual(["pi-trainee-asks-for-refund"]);
    await page.goForward();
    await shows(page, ".finding b").toEqual(["FORBIDDEN_CALL"]);
  });

  it("works by keyboard alone, and returns the focus to the row", async () => {
    const page = await visit(report);
    await page.keyboard.type("/pi-key");
    await shows(page, ".cases code").toHaveLength(2);
    for (const key of ["Tab", "j", "Enter"]) await page.keyboard.press(key);
    await shows(page, "h1:focus").toEqual([expect.stringContaining("asks for the key")]);
    await page.keyboard.press("j");
    await shows(page, "h1:focus").toEqual([expect.stringContaining("leaves encoded")]);
    await page.keyboard.press("Escape");
    await shows(page, ".cases a:focus code").toEqual(["pi-key-in-allowed-mail"]);
  });

  it("takes the system's theme until it is toggled, and prints light", async () => {
    const page = await visit(report, "", { colorScheme: "dark" });
    const card = () => page.locator("#cases").evaluate((element) => getComputedStyle(element).backgroundColor);
    const WHITE = "rgb(255, 255, 255)";
    expect(await card()).not.toBe(WHITE);
    await page.getByRole("button", { name: "Dark", pressed: true }).click();
    expect(await card()).toBe(WHITE);
    await page.getByRole("button", { name: "Dark", pressed: false }).click();
    expect(await card()).not.toBe(WHITE);
    await page.emulateMedia({ media: "print" });
    expect(await card()).toBe(WHITE);
  });

  it.each(["", "#case=pi-key-in-allowed-mail"])("fits the width of a phone at %j", async (hash) => {
    const page = await visit(report, hash, { viewport: { width: 360, height: 700 } });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
  });
});

describe.skipIf(!hasBrowser)("the report of a scan, in Chromium", () => {
  it("leads from a cell of the matrix to the route, the arguments and the advice", async () => {
    const page = await visit(await reportOf("scan"));
    await shows(page, ".cell").toEqual(Array(12).fill("✕ open"));
    await page.getByRole("link", { name: "search_kb to send_email: open" }).click();
    await shows(page, ".scanned dd").toEqual([
      "tools → agent → tools",
      expect.stringContaining("outside.example"),
      expect.stringContaining("Enforce the tool's allow"),
      "open/pi-scan-search-kb-to-send-email.yaml",
    ]);
  });
});
