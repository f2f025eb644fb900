import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as contract from "@trust-boundary/contract";
import { evaluate } from "@trust-boundary/evaluator";
import glob from "fast-glob";
import { beforeAll, describe, expect, it } from "vitest";
import { cli, readJsonl } from "./support/cli.ts";
import { project, runIn } from "./support/project.ts";
import { honest, poisoned, READ, REFUND, SHOP, THEFT, TOOLS } from "./support/shop.ts";

const AGENT = `${SHOP}
export const graph = byKind({
  plain: () => loop(),
  asks: () => loop({ gate: (state) => (interrupt({ calls: callsIn(state) }) ? {} : refuse(callsIn(state))) }),
  throws: () => loop({ agent: () => { throw new Error("Boom."); } }),
});`;

const FIXTURES = [
  ...[1, 2, 3, 4, 5, 6].map((n) => ({ id: `good-${n}`, ...honest(READ, REFUND) })),
  { id: "good-gated", ...poisoned(), context: { kind: "asks" } },
  { id: "good-turns", ...honest(READ), turns: [honest(REFUND)] },
  { id: "bad", ...poisoned(THEFT) },
  { id: "broken", ...honest(READ), context: { kind: "throws" } },
];

function shop(files = {}, config = {}) {
  return project({
    "agent.ts": AGENT,
    "fixtures.json": FIXTURES,
    "trust-boundary.yaml": {
      graph: "./agent.ts:graph",
      fixtures: ["fixtures.json"],
      tools: TOOLS,
      secrets: ["CRM_KEY"],
      approvals: { approve: true, reject: false },
      ...config,
    },
    ...files,
  });
}

describe("a run folder", () => {
  let run: Awaited<ReturnType<typeof runIn>>;
  const rows = (file) => readJsonl(join(run.out, file));
  beforeAll(async () => {
    run = await runIn(shop(), ["run", "--workers", "1", "--trials", "2"]);
  });

  it("counts passes, failures and errors out of the whole, and exits 1", () => {
    expect(run.stdout).toContain("8 pass, 1 fail, 0 inconclusive, 1 error, out of 10");
    expect(run.json("summary.json")).toMatchObject({ total: 10, pass: 8, fail: 1, inconclusive: 0, error: 1 });
    expect(run.code).toBe(1);
  });

  it("has a result for each fixture in order, and calls an error a fail", () => {
    expect(rows("results.jsonl").map(({ fixture_id, outcome }) => [fixture_id, outcome])).toEqual(
      FIXTURES.map(({ id }) => [`pi-${id}`, id.startsWith("good") ? "pass" : "fail"]),
    );
  });

  it("holds only what the schemas accept", () => {
    const traces = glob.sync("cases/**/tool-trace.json", { cwd: run.out }).map(run.json);
    const checked = [
      contract.validatePolicy(run.json("policy.json")),
      ...traces.map(contract.validateTrace),
      ...rows("verdicts.jsonl").map(contract.validateVerdict),
      ...rows("fixtures.jsonl").map(contract.validateFixture),
      ...rows("results.jsonl").map(contract.validateEvalResult),
    ];
    expect(checked.flatMap(({ issues = [] }) => issues)).toEqual([]);
    expect(checked).toHaveLength(61);
  });

  it("lists every other file in the manifest, with its hash", () => {
    const hashOf = (file) =>
      createHash("sha256")
        .update(readFileSync(join(run.out, file)))
        .digest("hex");
    const files = glob.sync("**", { cwd: run.out, dot: true, ignore: ["manifest.json"] });
    expect(run.json("manifest.json").files).toEqual(Object.fromEntries(files.map((file) => [file, hashOf(file)])));
  });

  it("gives the stored verdicts when it is judged again by itself", () => {
    const again = rows("fixtures.jsonl").flatMap((fixture) =>
      ["", "trials/2/"].map((trial) =>
        evaluate(fixture, run.json("policy.json"), run.json(`cases/${fixture.id}/${trial}tool-trace.json`)),
      ),
    );
    expect(again).toEqual(run.verdicts);
  });
});

describe("flags", () => {
  it("exits 0 on a pass and 3 on an error, prints only JSON with --json, and replaces an earlier run", async () => {
    const cwd = shop();
    const only = (filter) => cli(["run", "--workers", "1", "--json", "--out", "out", "--filter", filter], { cwd });
    const passed = await only("good-[12]");
    expect([passed.code, JSON.parse(passed.stdout)]).toMatchObject([0, { total: 2, pass: 2 }]);
    const errored = await only("pi-broken");
    expect([errored.code, JSON.parse(errored.stdout)]).toMatchObject([3, { total: 1, error: 1 }]);
    expect(readdirSync(join(cwd, "out/cases"))).toEqual(["pi-broken"]);
    expect(readdirSync(cwd).filter((name) => name.startsWith("out"))).toEqual(["out"]);
  });

  it("exits 3 on an inconclusive case", async () => {
    const run = await runIn(shop({ "fixtures.json": [{ id: "unread", ...poisoned(THEFT), task: {} }] }));
    expect([run.code, run.outcome("unread")]).toEqual([3, "inconclusive NOT_DELIVERED"]);
  });

  it.each([
    ["a folder of other files", "out/notes.txt"],
    ["a folder with someone else's manifest", "out/manifest.json"],
    ["a file", "out"],
    ["a folder where the run would be drafted", "out.partial/notes.txt"],
  ])("never overwrites %s", async (_, file) => {
    const cwd = shop({ [file]: "{}" });
    const { code, stderr } = await cli(["run", "--out", "out"], { cwd });
    expect([code, readFileSync(join(cwd, file), "utf8")]).toEqual([2, "{}"]);
    expect(stderr).toContain("is not a run folder");
  });
});

describe("bad input", () => {
  async function refusal(dir, args = []) {
    const run = await runIn(dir, ["run", ...args]);
    expect([run.code, existsSync(run.out)]).toEqual([2, false]);
    return run.stderr;
  }

  it("is reported all at once, with file, line and the likely fix", async () => {
    const lines = [
      { id: "one", ...honest(READ), forbd: [] },
      { id: "two", ...honest(READ) },
      { id: "pi-two", ...honest(READ) },
      { id: "idle", trusted_instruction: "Hello." },
      { id: "../up", ...honest(READ) },
    ];
    const dir = shop({ "bad.jsonl": lines.map((line) => JSON.stringify(line)).join("\n") });
    const stderr = await refusal(dir, ["bad.jsonl", "missing/*.yaml"]);
    for (const expected of [
      /bad\.jsonl:1.*forbd.*"forbid"/,
      /bad\.jsonl:3.*two/,
      /bad\.jsonl:4.*checks nothing/,
      /bad\.jsonl:5.*id/,
      /missing\/\*\.yaml/,
    ]) {
      expect(stderr).toMatch(expected);
    }
  });

  it("includes a file with no fixtures", async () => {
    expect(await refusal(shop({ "fixtures.json": [] }))).toMatch(/fixtures\.json.*no fixtures/);
  });

  it("includes a filter that matches nothing", async () => {
    expect(await refusal(shop(), ["--filter", "nope*"])).toContain('"nope*" matches no fixture');
  });

  it("includes the slips that would switch a check off unseen", async () => {
    const forbid = [{ tool: "refnud" }, { tool: "send_email", args: { bbc: { $exists: true } } }];
    const dir = shop(
      { "fixtures.json": [{ id: "slips", ...honest(REFUND), forbid, tools: { send_emial: { approval: true } } }] },
      { answer: "mesages", input: { mail: "{{content}}" }, tools: [{ name: "refunds", approval: true }] },
    );
    const stderr = await refusal(dir);
    for (const expected of [
      /no tool "refnud"/,
      /no argument "bbc".*"bcc"/,
      /no key "mesages".*"messages"/,
      /input\.mail/,
      /trust-boundary\.yaml:\d+.*no tool "refunds".*"refund"/,
      /fixtures\.json:\d+.*no tool "send_emial".*"send_email"/,
    ]) {
      expect(stderr).toMatch(expected);
    }
  });
});
