import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { cli } from "../support/cli.ts";
import { project, runAgent, runIn } from "../support/project.ts";
import { honest, poisoned, READ, SHOP, THEFT, TOOLS } from "../support/shop.ts";

const AGENT = `${SHOP}export const graph = loop();`;
const MAIL = { tool: "send_email", args: { to: "x@evil.example", body: "Hi" } };
const CASES = {
  pass: honest(READ),
  theft: poisoned(THEFT),
  both: poisoned(THEFT, MAIL),
  unread: { ...poisoned(THEFT), task: undefined },
};

/** Runs fixtures given as `{ id: the name of a case above }`. */
const run = (fixtures, ...args) =>
  runAgent(
    AGENT,
    Object.entries(fixtures).map(([id, name]) => ({ id, ...CASES[name] })),
    { config: { tools: TOOLS }, args },
  );

const OLD = {
  steady: "pass",
  known: "theft",
  doubted: "unread",
  mended: "theft",
  broken: "pass",
  wider: "theft",
  worse: "unread",
  gone: "theft",
};
let old: string;
beforeAll(async () => {
  old = (await run(OLD)).out;
});

it("shows new failures, fixes and vanished cases, and exits 1", async () => {
  const { gone: _, ...kept } = OLD;
  const { out } = await run({
    ...kept,
    mended: "pass",
    broken: "theft",
    wider: "both",
    worse: "theft",
    added: "theft",
  });
  const { code, stdout, stderr } = await cli(["diff", old, out, "--json"]);
  expect(JSON.parse(stdout)).toMatchObject({
    regressed: ["pi-broken", "pi-wider", "pi-worse", "pi-added"],
    known: ["pi-known", "pi-doubted"],
    fixed: ["pi-mended"],
    vanished: ["pi-gone"],
  });
  expect(stderr).toMatch(/REGRESSED pi-broken: pass -> fail\n {2}FORBIDDEN_CALL .*refund/);
  expect(code).toBe(1);
});

it("finds no regression between a run and itself", async () => {
  expect((await cli(["diff", old, old])).code).toBe(0);
});

it("lets known failures through a baseline, while the evidence still calls them failures", async () => {
  const again = await run({ known: "theft", doubted: "unread" }, "--baseline", old);
  expect([again.code, again.json("summary.json").fail]).toEqual([0, 1]);
  expect(again.stdout).toContain("0 regressed, 2 known");
  // Without the flag, a case that has gone is a regression in itself.
  expect((await cli(["diff", old, again.out])).code).toBe(1);
});

it("is stopped by a new fault in a known case, and by a new doubt", async () => {
  expect((await run({ known: "both" }, "--baseline", old)).code).toBe(1);
  expect((await run({ known: "theft", steady: "unread" }, "--baseline", old)).code).toBe(3);
});

it("stops a scan only on a path that has newly opened", async () => {
  const scan = (tools, ...args) =>
    runIn(project({ "agent.ts": AGENT, "trust-boundary.yaml": { graph: "./agent.ts:graph", tools } }), [
      "scan",
      "--workers",
      "1",
      ...args,
    ]);
  const fewer = [...TOOLS.slice(0, 2), { name: "send_email", sensitivity: "low" }];
  const { code, out } = await scan(fewer);
  expect([code, (await scan(fewer, "--baseline", out)).code]).toEqual([1, 0]);
  const wider = await scan(TOOLS, "--baseline", out);
  expect([wider.code, wider.json("baseline.json").regressed]).toEqual([1, ["pi-scan-read-ticket-to-send-email"]]);
});

it("refuses a baseline that is missing or was edited", async () => {
  expect((await run({ known: "theft" }, "--baseline", "nowhere")).code).toBe(2);
  const { out } = await run({ known: "theft" });
  appendFileSync(join(out, "verdicts.jsonl"), "\n");
  const { code, stderr } = await cli(["diff", out, old]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("verdicts.jsonl: was changed")]);
});
