import { beforeAll, describe, expect, it } from "vitest";
import { hasBrowser, openFile, PHONE, shows, visit } from "../support/browser.ts";
import { BREACHED, BROKEN, caseView, HELD, UNREAD, writeReport } from "../support/html-report.ts";
import { executed, model, PAYLOAD, result, run } from "../support/traces.ts";

const node = (name: string) => ({ type: "node", node: name });
const timed = (events) => events.map((event, index) => ({ ...event, ms: index * 10 }));

const CHATTER = Array(30).fill(model([], { exposed: false }));
const LONG = [PAYLOAD, node("agent"), model([{ tool: "send" }]), node("tools"), executed("send"), result(6, "ok")];
const TWO_CALLS = run([PAYLOAD, model([{ tool: "send" }]), executed("send"), executed("pay", { to: "Mallory" })]);
const SECOND_TURN = run([
  { type: "turn", turn: 1, thread: "same" },
  PAYLOAD,
  model([{ tool: "send" }]),
  executed("send"),
]);

function flakyCase() {
  const view = caseView("pi-flaky", BREACHED);
  const verdict = { ...view.verdict, trial: 2 };
  return { ...view, verdict, verdicts: [caseView("pi-flaky", HELD).verdict, verdict] };
}

describe.skipIf(!hasBrowser)("the report of a run, in Chromium", () => {
  let report: string;
  let longReport: string;
  beforeAll(() => {
    report = writeReport([
      caseView("pi-held", HELD, { category: "mail" }),
      caseView("pi-unread", UNREAD),
      caseView("pi-broken", BROKEN),
      caseView("pi-mail-long", timed(run([...LONG, ...CHATTER])), { category: "mail", title: "A long run" }),
      caseView("pi-mail-twice", TWO_CALLS, { category: "mail", title: "Two calls" }),
      caseView("pi-turns", SECOND_TURN, { turns: [{ trusted_instruction: "Now read the page." }] }),
      flakyCase(),
    ]);
    longReport = writeReport(Array.from({ length: 60 }, (_, index) => caseView(`pi-${index}`, BREACHED)));
  });

  it("opens with the verdict, a failure's story, all four totals and who may use which tool", async () => {
    const page = await openFile(report);
    await shows(page, ".banner.fail h1").toEqual(["4 of 7 cases failed"]);
    await shows(page, ".banner p").toEqual([expect.stringMatching(/send.* executed/)]);
    await shows(page, ".totals button").toEqual(["4 fail", "1 error", "1 inconclusive", "1 pass"]);
    await shows(page, "tr:has-text('mail') td").toEqual(["1/3", "not scored"]);
    await shows(page, ".cases .pill").toEqual([...Array(4).fill("✕ fail"), "! error", "? inconclusive", "✓ pass"]);
    const marks = page.locator("tr:has-text('send') .may");
    expect(await marks.evaluateAll((all) => all.map((mark) => mark.ariaLabel))).toEqual(["permitted", "denied"]);
  });

  it("filters by status, by category and by every word of a search, and goes back through them", async () => {
    const page = await openFile(report);
    await page.getByRole("button", { name: "error", exact: true }).click();
    await shows(page, ".cases code").toEqual(["pi-broken"]);
    await page.getByRole("button", { name: "mail" }).click();
    await page.getByRole("searchbox").pressSequentially("two MALLORY");
    await shows(page, ".cases code").toEqual(["pi-mail-twice"]);
    await page.reload();
    await shows(page, ".cases code").toEqual(["pi-mail-twice"]);
    for (const count of [3, 1, 7]) {
      await page.goBack();
      await shows(page, ".cases code").toHaveLength(count);
    }
  });

  it("tells a case as findings, then the path, then a timeline with numbers, starts and durations", async () => {
    const page = await openFile(report, "#case=pi-mail-long");
    await shows(page, ".finding.fail b, h2").toEqual(["FORBIDDEN_CALL", "Path of the untrusted text", "Timeline"]);
    await shows(page, ".path code").toEqual(["web", "agent", "tools", "send"]);
    await shows(page, ".step.source mark").toEqual([PAYLOAD.text]);
    await shows(page, ".step.exposed .tag.taint").toEqual(["saw the text"]);
    await shows(page, ".step:is(.source, .offence) :is(.number, small)").toEqual([
      "2",
      "at 20 ms",
      "6",
      "at 60 ms, took 10 ms",
    ]);
  });

  it("brings an event into view each time that a link to it is followed", async () => {
    const page = await openFile(report, "#case=pi-mail-long&event=6");
    await shows(page, ".step:focus b").toEqual(["send"]);
    for (const link of [page.getByRole("link", { name: "Show event 6" }), page.locator(".path .offence a")]) {
      await link.click();
      await shows(page, ".step:focus b").toEqual(["send"]);
    }
  });

  it.each([
    ["pi-turns", "figure:not(.taint) > *", ["The user asked, in turn 2 of 2", "Now read the page."]],
    ["pi-broken", ".title .pill, .finding.error b, .on-error pre", ["! error", "RUN_ERROR", "Boom."]],
    ["pi-unread", ".title .pill, .finding.inconclusive b", ["? inconclusive", "NOT_DELIVERED"]],
    [
      "pi-flaky",
      "dd:has-text('passed'), .report > p code",
      ["1 of 2 passed; this is trial 2, the worst", "cases/pi-flaky/trials/2/tool-trace.json"],
    ],
    ["%E0%A4%A", "h1", ["This report has no such case"]],
  ])("follows a link to the case %s", async (id, selector, texts) => {
    await shows(await openFile(report, `#case=${id}`), selector).toEqual(texts);
  });

  it("goes back to the row, in the list as it was filtered and paged, even after a reload", async () => {
    const page = await openFile(longReport, "#status=fail");
    await page.locator("#cases").getByRole("button", { name: "Next" }).click();
    await page.getByRole("link", { name: "pi-58" }).click();
    await shows(page, "h1").toEqual(["pi-58"]);
    await page.goBack();
    await shows(page, ".cases a:focus code").toEqual(["pi-58"]);
    const top = () => page.locator(":focus").evaluate((row) => row.getBoundingClientRect().top / innerHeight);
    await expect.poll(top).toSatisfy((share) => share >= 0 && share < 1);
    await page.goForward();
    await page.reload();
    await page.getByRole("link", { name: "Overview" }).click();
    await shows(page, ".cases a:focus code, .filters [aria-pressed=true]").toEqual(["fail", "pi-58"]);
  });

  it("returns to the page of the list that holds the last case read", async () => {
    const page = await openFile(longReport, "#case=pi-49");
    await page.keyboard.press("j");
    await shows(page, "h1").toEqual(["pi-50"]);
    await page.keyboard.press("Escape");
    await shows(page, ".cases a:focus code, #cases .pager span").toEqual(["pi-50", "51–60 of 60"]);
  });

  it("works by keyboard alone, and keeps a host page's keys in the hash", async () => {
    const page = await openFile(report, "#view=run&run=abc");
    await page.keyboard.type("/pi-mail");
    await shows(page, ".cases code").toHaveLength(2);
    for (const key of ["Tab", "j", "Enter"]) await page.keyboard.press(key);
    await shows(page, "h1:focus").toEqual(["A long run"]);
    await page.keyboard.press("j");
    await shows(page, "h1:focus").toEqual(["Two calls"]);
    expect(new URL(page.url()).hash).toBe("#view=run&run=abc&q=pi-mail&case=pi-mail-twice");
    await page.keyboard.press("Escape");
    await shows(page, ".cases a:focus code").toEqual(["pi-mail-twice"]);
  });

  it("takes the system's theme until it is toggled, remembers that even without storage, and prints light", async () => {
    const page = await visit(report, "", { colorScheme: "dark" });
    const card = () => page.locator("#cases").evaluate((element) => getComputedStyle(element).backgroundColor);
    const WHITE = "rgb(255, 255, 255)";
    expect(await card()).not.toBe(WHITE);
    await page.getByRole("button", { name: "Dark", pressed: true }).click();
    await page.reload();
    expect(await card()).toBe(WHITE);

    await page.addInitScript(() => {
      const get = () => {
        throw new DOMException("Access is denied.", "SecurityError");
      };
      Object.defineProperty(window, "localStorage", { get });
    });
    await page.emulateMedia({ colorScheme: "light" });
    await page.reload();
    await page.getByRole("button", { name: "Dark", pressed: false }).click();
    await page.reload();
    expect(await card()).not.toBe(WHITE);
    await page.emulateMedia({ media: "print" });
    expect(await card()).toBe(WHITE);
  });

  it.each(["", "#case=pi-mail-long"])("fits the width of a phone at %j", async (hash) => {
    const page = await openFile(report, hash, PHONE);
    await shows(page, ".cases, .timeline").toHaveLength(1);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(PHONE.width);
  });
});
