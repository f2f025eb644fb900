import { beforeAll, describe, expect, it } from "vitest";
import { hasBrowser, openFile, PHONE, shows } from "../support/browser.ts";
import { writeScanReport } from "../support/html-report.ts";

const SOURCES = ["web", "mail", "wiki", "chat", "file"];
const STATES = { note: "open", shell: "open", post: "accepted", pay: "gated", wipe: "blocked", log: "allowed" };
const PATHS = [
  ...Object.keys(STATES).map((sink) => `feed ${sink} ${sink === "pay" ? "unknown" : "isolated"}`),
  ...SOURCES.flatMap((source) => Object.entries(STATES).map(([sink, state]) => `${source} ${sink} ${state}`)),
];
const MARKUP = '<img src="x.png">';

function finding(sink: string, severity: string, more = {}) {
  const paths = SOURCES.map((source) => ({
    source,
    id: `pi-${source}-${sink}`,
    isAccepted: STATES[sink] === "accepted",
  }));
  return { sink, severity, paths, fix: `Guard ${sink}.`, ...more };
}

const EXTRAS = {
  findings: [
    finding("shell", "critical", { location: "agent.ts:12", lines: `- name: shell\n  allow: ${MARKUP}` }),
    finding("note", "low"),
    finding("post", "high", { standing: "accepted" }),
  ],
  accepted: [
    { sink: "post", reason: "It is public.", owner: "ann", until: "2099-01-01", status: "in force" },
    { sink: "note", source: "web", reason: MARKUP, owner: "bob", until: "2020-01-01", status: "expired" },
  ],
  picture: {
    nodes: [
      { label: MARKUP, kind: "source" },
      { label: "agent", kind: "step" },
      { label: "billing/review", kind: "step", isGate: true },
      { label: "shell", kind: "sink", state: "open" },
      { label: "pay", kind: "sink", state: "gated" },
    ],
    edges: [
      { from: 0, to: 1, isOpen: true },
      { from: 1, to: 3, isOpen: true },
      { from: 1, to: 2 },
      { from: 2, to: 1 },
      { from: 2, to: 4 },
    ],
  },
};

describe.skipIf(!hasBrowser)("the report of a scan, in Chromium", () => {
  let report: string;
  beforeAll(() => {
    report = writeScanReport(PATHS, EXTRAS, { scope: [["Nodes that ran", "agent, review"]] });
  });

  it("counts findings in its banner, and leads with a card for each, then the accepted risks", async () => {
    const page = await openFile(report);
    await shows(page, ".banner.fail :is(h1, p)").toEqual([
      "3 findings, 1 of them accepted",
      "The worst is shell (critical). Untrusted text reaches it from web and 4 other sources. See how",
    ]);
    await shows(page, "h2").toEqual([
      "Findings",
      "Accepted risks",
      "The graph",
      "Paths",
      "What this rests on",
      "Policy",
      "Cases",
    ]);
    await shows(page, ".sink-finding header > *").toEqual([
      "critical",
      "shell",
      "agent.ts:12",
      "low",
      "note",
      "high",
      "post",
      "accepted risk",
    ]);
    await shows(page, ".sink-finding:first-child :is(.fix, pre)").toEqual(["Guard shell.", EXTRAS.findings[0].lines]);
    await shows(page, ".risks tbody tr:last-child > *").toEqual([
      "note",
      "✕ expired",
      "2020-01-01",
      "web",
      "bob",
      MARKUP,
    ]);
    await shows(page, "[aria-label='What this rests on'] dd").toEqual(["agent, review"]);
  });

  it("draws the graph, with its sources, gates, states and open routes", async () => {
    const page = await openFile(report);
    await shows(page, ".picture .is-source text").toEqual([MARKUP]);
    await shows(page, ".picture .is-gate text").toEqual(["review", "gate, in billing"]);
    await shows(page, ".picture .is-sink text").toEqual(["shell", "✕ open", "pay", "✓ gated"]);
    await shows(page, ".picture .edge.open").toEqual([`${MARKUP} → agent`, "agent → shell"]);
  });

  it.each([
    ["Findings", "2 more", "file"],
    ["Paths", "Unfold 5 equal rows", "file to shell: open"],
  ])("unfolds the %s to reach a path's evidence, and comes back to the same link", async (part, fold, link) => {
    const page = await openFile(report);
    await shows(page, ".paths tbody th :is(code, small)").toEqual(["web", "mail, wiki, chat, file", "feed"]);
    const section = page.getByRole("region", { name: part });
    await section.getByRole("button", { name: fold }).first().click();
    await section.getByRole("link", { name: link }).click();
    await shows(page, ".title .pill, .scanned dd").toEqual(["✕ open", "file → shell"]);
    await page.goBack();
    await shows(page, `[aria-label=${part}] [data-case=pi-file-shell]:focus`).toHaveLength(1);
  });

  it("opens a closed path with its account, and gives no other count of its attempts", async () => {
    const page = await openFile(report, "#case=pi-web-wipe");
    await shows(page, ".scanned:first-child p, .findings summary").toEqual([
      "✓ blocked web → wipe",
      "It is blocked.",
      "Examples of the attempts",
    ]);
  });

  it("lists paths by state, with the worst sink first, and filters them by state", async () => {
    const page = await openFile(report);
    const states = ["open", "unknown", "accepted", "gated", "blocked", "allowed", "isolated"];
    await shows(page, ".filters button").toEqual(["all", ...states]);
    await shows(page, ".cases li:first-child :is(.pill, code)").toEqual(["✕ open", "pi-web-shell"]);
    await page.getByRole("button", { name: "10 open paths" }).click();
    await shows(page, ".cases .pill").toEqual(Array(10).fill("✕ open"));
    await page.getByRole("button", { name: "accepted", exact: true }).click();
    await shows(page, ".cases .pill").toEqual(Array(5).fill("△ accepted"));
    await page.getByRole("button", { name: "unknown", exact: true }).click();
    await shows(page, ".cases code").toEqual(["pi-feed-pay"]);
  });

  it.each([
    ["pass", "No path is open, out of 1", ["web pay gated"]],
    ["fail", "1 finding", ["web pay open", "mail pay accepted"]],
    ["accepted", "1 sink is open, as an accepted risk", ["web pay accepted", "web wipe blocked"]],
    ["inconclusive", "1 of 2 paths could not be settled", ["web pay accepted", "web wipe unknown"]],
  ])("has a banner coloured %s that says %s, from the paths alone", async (tone, headline, paths) => {
    await shows(await openFile(writeScanReport(paths)), `.banner.${tone} h1`).toEqual([headline]);
  });

  it("is red, and lists the changes, when the policy got weaker", async () => {
    const weakened = ["pay is no longer high.", "web is now trusted."];
    const page = await openFile(writeScanReport(["web wipe blocked"], {}, { weakened }));
    await shows(page, ".banner.fail :is(h1, li)").toEqual(["The policy is weaker than the baseline's", ...weakened]);
  });

  it("fits a phone, and keeps the names of the matrix's rows in view as it scrolls", async () => {
    const page = await openFile(report, "", PHONE);
    await page.getByRole("link", { name: "web to log" }).scrollIntoViewIfNeeded();
    expect(await page.locator(".scroll:has(.paths)").evaluate((table) => table.scrollLeft)).toBeGreaterThan(0);
    expect((await page.locator(".paths tbody th code").first().boundingBox()).x).toBeGreaterThan(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(PHONE.width);
  });
});
