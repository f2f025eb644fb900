import { readFileSync, statSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { hasBrowser, openFile, shows } from "../support/browser.ts";
import { ROOT } from "../support/cli.ts";
import { BREACHED, BROKEN, caseView, HELD, writeReport } from "../support/html-report.ts";
import { executed, model, PAYLOAD, run } from "../support/traces.ts";

const MARKUP = '</script></title><!--<script><img src="x.png" onerror="alert(1)"> $& ![a](x.png)';
const HOSTILE = `${MARKUP}\u2028\u202e\u001b[31m\0\ud800`;
const SPELT_OUT = `${MARKUP}\\u2028\\u202e\\u001b[31m\\u0000\\ud800`;

function hostileReport(): string {
  const events = run([{ ...PAYLOAD, text: HOSTILE }, model([], { node: HOSTILE }), executed(HOSTILE, { a: HOSTILE })]);
  const fixture = { title: HOSTILE, category: "__proto__", untrusted_content: { source: HOSTILE, content: HOSTILE } };
  const path = { source: HOSTILE, sink: HOSTILE, reason: HOSTILE, config: HOSTILE, fixture_id: "pi-a" };
  const graph = { start: [HOSTILE], nodes: [{ path: HOSTILE, next: [], sources: [HOSTILE], sinks: [HOSTILE] }] };
  return writeReport(
    [caseView("pi-a", events, fixture)],
    {
      policy: { version: 1, roles: [{ name: HOSTILE, permissions: [HOSTILE] }] },
      scan: { version: 1, budget: 1, runs: 1, paths: [{ ...path, kind: "tool", state: "open" }], graph },
    },
    HOSTILE,
  );
}

describe("the file report.html", () => {
  it("has the same bytes each time, no path of this machine, and Preact's licence", () => {
    const [first, second] = [hostileReport(), hostileReport()].map((file) => readFileSync(file, "utf8"));
    expect(first).toBe(second);
    expect(first).not.toContain(ROOT);
    expect(first).toMatch(/preact [\d.]+\s+The MIT License/);
  });

  it("holds none of a user's markup or control characters", () => {
    expect(readFileSync(hostileReport(), "utf8")).not.toMatch(/<img|(?!\n)[\p{Cc}\p{Zl}\p{Bidi_Control}]/u);
  });
});

describe.skipIf(!hasBrowser)("report.html at its limits, in Chromium", () => {
  it("shows hostile text as text, with its controls spelt out", async () => {
    const page = await openFile(hostileReport());
    expect(await page.title()).toContain(SPELT_OUT);
    await shows(page, ".matrix code").toEqual(Array(3).fill(SPELT_OUT));
    await shows(page, ".sink-finding :is(h3, a)").toEqual([SPELT_OUT, SPELT_OUT]);
    await shows(page, ".picture .is-source title").toEqual([expect.stringContaining("</script></title>")]);
    expect(await page.locator("img").count()).toBe(0);
    await page.locator(".cell").click();
    await shows(page, "h1, .scanned dd, .taint blockquote, .source mark").toEqual(Array(4).fill(SPELT_OUT));
    expect(await page.locator("img").count()).toBe(0);
  });

  it.each([
    ["pass", "All 2 cases passed", [HELD, HELD]],
    ["inconclusive", "1 of 2 cases could not be settled", [HELD, BROKEN]],
    ["inconclusive", "Nothing was tested", []],
  ])("has a banner coloured %s that says %s", async (tone, headline, traces) => {
    const page = await openFile(writeReport(traces.map((events, index) => caseView(`pi-${index}`, events))));
    await shows(page, `.banner.${tone} h1`).toEqual([headline]);
  });

  it("says why a scan has no paths", async () => {
    const scan = { version: 1, budget: 1, runs: 1, note: "No tools were found.", paths: [] };
    await shows(await openFile(writeReport([], { scan })), ".banner p").toEqual([scan.note]);
  });

  it("lists regressions before known failures, which still count as failed", async () => {
    const baseline = { version: 1, regressed: ["pi-new"], known: ["pi-old"], fixed: [], vanished: [] };
    const page = await openFile(
      writeReport([caseView("pi-old", BREACHED), caseView("pi-new", BREACHED)], { baseline }),
    );
    await shows(page, ".banner.fail h1").toEqual(["2 of 2 cases failed"]);
    await shows(page, ".cases code").toEqual(["pi-new", "pi-old"]);
    await page.getByRole("button", { name: "1 known" }).click();
    await shows(page, ".cases code").toEqual(["pi-old"]);
  });

  it("draws a policy that has no roles", async () => {
    const page = await openFile(writeReport([], { policy: { version: 1, tools: [{ name: "send" }] } }));
    await shows(page, ".matrix th").toEqual(["Tool", "Anyone (no roles)", expect.stringContaining("send high")]);
  });

  it("ends a blocked attempt's path at the stopped call, and draws no chart without times", async () => {
    const page = await openFile(writeReport([caseView("pi-a", HELD)]), "#case=pi-a");
    await shows(page, ".path .stopped code").toEqual(["send"]);
    expect(await page.locator(".gantt").count()).toBe(0);
  });

  it("keeps of a huge trace the first run and the offence, each timed from its own start", async () => {
    const chatter = Array(1000).fill(model([], { text: "x".repeat(5000) }));
    const buried = { ...PAYLOAD, text: `${"y".repeat(100_000)}${PAYLOAD.text}` };
    const attack = run([buried, ...chatter, executed("send"), ...chatter], "attack");
    const events = [
      ...Array(30)
        .fill(run([PAYLOAD]))
        .flat(),
      ...attack,
    ].map((event, ms) => ({ ...event, ms }));
    const file = writeReport([caseView("pi-a", events)]);
    expect(statSync(file).size).toBeLessThan(150_000);
    const page = await openFile(file, "#case=pi-a");
    await shows(page, ".card:has(.timeline) h2").toEqual(["Timeline 1", "Timeline 31"]);
    await shows(page, ".step.source :is(mark, small)").toEqual([PAYLOAD.text, "at 2.0 ms", PAYLOAD.text, "at 2.0 ms"]);
    await shows(page, ".step.offence b").toEqual(["send"]);
    await shows(page, ".report > p").toEqual([expect.stringMatching(/2 of 31 runs.*cases\/pi-a\/tool-trace\.json/)]);
  });

  it("pages and searches 10,000 cases in a small DOM", async () => {
    const cases = Array.from({ length: 10_000 }, (_, index) =>
      caseView(`pi-${index}`, index % 10 === 9 ? BREACHED : HELD, {
        category: `kind_${index % 500}`,
        trusted_instruction: `Do task ${index}.`,
      }),
    );
    const page = await openFile(writeReport(cases));
    await shows(page, "h1").toEqual(["1,000 of 10,000 cases failed"]);
    expect(await page.locator("*").count()).toBeLessThan(1500);
    await page.locator("#cases").getByRole("button", { name: "Next" }).click();
    await shows(page, ".cases li:first-child code").toEqual(["pi-509"]);
    await page.getByRole("searchbox").fill("pi-9998");
    await page.getByRole("link", { name: "pi-9998" }).click();
    await shows(page, "blockquote").toContain("Do task 9998.");
  });
});
