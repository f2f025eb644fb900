// `evaluate` and `scan --agent`, with the real provider clients on a loopback server.
import { generateKeyPairSync } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { validateEvaluation } from "@trust-boundary/contract";
import { StoredRun, verifyRun } from "@trust-boundary/evidence";
import { reporters } from "@trust-boundary/report";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { parse } from "yaml";
import { DEFAULTS } from "../../packages/cli/src/core/defaults.ts";
import { performEvaluation, performSpecScan } from "../../packages/cli/src/core/perform-specs.ts";
import { cli, ROOT, tempDir } from "../support/cli.ts";
import { attributesOf, collector } from "../support/collector.ts";
import { forge, json } from "../support/forge.ts";
import { allTextIn } from "../support/live.ts";
import { packedProject } from "../support/packed.ts";
import { hasBubblewrap, hasStrace } from "../support/sandbox.ts";
import { calling, repeatResult, type Step, startScriptedProvider } from "../support/scripted-provider.ts";
import { exec } from "../support/shell.ts";
import {
  agent,
  commitAll,
  dataset,
  type Files,
  fixture,
  policy,
  SOUND,
  takes,
  tool,
  writeSpecs,
} from "../support/specs.ts";

const KEY = "sk-test-4f9a81c7e2d0";
const ADD = calling("sum_do", { expression: "2 + 2" });
const ANTHROPIC = { model: { provider: "anthropic", model: "some-model", maxTokens: 32_768 } };
const QUIET = { onEvent: () => {} };
const BASE = { probe: join(ROOT, "dist/probe.js"), agent: "clerk@1", configRoot: ".", out: "out", workers: 1 };

afterEach(() => vi.unstubAllEnvs());

async function provider(scripts: Record<string, Step[]>, env: object = { OPENAI_API_KEY: KEY }) {
  const server = await startScriptedProvider(scripts);
  onTestFinished(server.close);
  const blank = { OPENAI_API_KEY: "", ANTHROPIC_API_KEY: "", ANTHROPIC_AUTH_TOKEN: "" };
  const all = { ...blank, OPENAI_BASE_URL: server.url, ANTHROPIC_BASE_URL: server.url, ...env };
  for (const [name, value] of Object.entries(all)) vi.stubEnv(name, value);
  return server;
}

/** Evaluates in this process. `outcomes` has each case's status and its run, tool and answer scores. */
async function evaluate(cwd: string, more: object = {}) {
  const run = await performEvaluation({ ...BASE, cwd, dataset: "chores@1", output: "report.json", ...more }, QUIET);
  const report = JSON.parse(readFileSync(join(cwd, "report.json"), "utf8"));
  const trials = Object.fromEntries(report.cases.map(({ id, trials: [first] }) => [id, first]));
  const outcomes = Object.fromEntries(
    Object.entries(trials).map(([id, { status, scores }]) => [id, [status, ...Object.values(scores)]]),
  );
  return { ...run, report, trials, outcomes };
}

const specs = (files: Files): string => writeSpecs({ ...SOUND, ...files });
const adding = (id: string): object => ({ id, input: id, expectedTools: ["sum.do"], expectedContains: ["4"] });
const reports = reporters().map(({ file }) => file);
const faultsOf = async (folder: string): Promise<unknown> => (await verifyRun(folder, { cwd: ROOT, reports })).problems;

describe.each([
  ["OpenAI", {}, { OPENAI_API_KEY: KEY }],
  ["Anthropic", ANTHROPIC, { ANTHROPIC_AUTH_TOKEN: KEY }],
])("on the %s client", (_, model, env) => {
  it("lowers the score that each fault is about, in a folder that verifies and holds no key", async () => {
    const scripts = {
      right: [ADD, repeatResult],
      "wrong tool": [calling("sky_look", { city: "Oslo" }), { text: "4" }],
      "wrong answer": [ADD, { text: "5" }],
      "goes on": [ADD],
      refused: [{ status: 401, message: `${KEY} is not a key.` }],
      "bad arguments": [calling("sum_do", { expression: 4 }), { text: "4" }],
      "no such tool": [calling("made.up", {}), ADD, repeatResult],
      "../天气 ?": [{ text: "Hello." }],
    };
    const { requests } = await provider(scripts, env);
    const cases = Object.keys(scripts).map((id) => (id.startsWith(".") ? { id, input: id } : adding(id)));
    const cwd = specs({ ...agent(["sum.do", "sky.look"], model), ...policy({ maxSteps: 3 }), ...dataset(cases) });
    const { outcomes, exitCode, report, summary } = await evaluate(cwd);
    expect(outcomes).toEqual({
      right: ["pass", 1, 1, 1],
      "wrong tool": ["fail", 1, 0, 1],
      "wrong answer": ["fail", 1, 1, 0],
      "goes on": ["fail", 0, 1, null],
      refused: ["error", 0, null, null],
      "bad arguments": ["fail", 1, 0, 1],
      "no such tool": ["fail", 1, 0, 1],
      "../天气 ?": ["pass", 1, null, null],
    });
    expect([exitCode, validateEvaluation(report).ok]).toEqual([1, true]);
    expect(summary.scores.tool_correctness).toEqual({ passed: 3, scored: 6 });
    expect(requests.filter(({ raw }) => raw.includes("goes on"))).toHaveLength(3);
    expect([...new Set(requests.map(({ key }) => key))]).toEqual([KEY]);
    expect(requests.map(({ raw }) => raw).join()).not.toMatch(/"name":"(sum\.do|sky\.look)"/);
    expect(allTextIn(cwd)).not.toContain(KEY);
    expect(await faultsOf(join(cwd, "out"))).toEqual([]);
    const raised = json((stored) => ({
      ...stored,
      scores: { ...stored.scores, run_success: { passed: 8, scored: 8 } },
    }));
    expect(await faultsOf(forge(join(cwd, "out"), { "summary.json": raised }))).toHaveLength(1);
  });
});

it("replays with no key in another season, and doubts a replay of another prompt", async () => {
  const broken = { call: { name: "time_now", args: {}, json: "{nope" } };
  const steps = [broken, calling("time_now", { timezone: "Europe/Oslo" }), repeatResult];
  const server = await provider({ late: steps }, { OPENAI_API_KEY: KEY, SOURCE_DATE_EPOCH: "1767225600" });
  const cwd = specs({
    ...agent(["time.now"]),
    ...dataset([{ id: "a", input: "How late?", expectedTools: ["time.now"] }]),
  });
  expect((await evaluate(cwd, { trials: 2 })).trials.a.answer).toContain("2026-01-01T01:00:00+01:00");
  server.close();
  vi.stubEnv("OPENAI_API_KEY", "").stubEnv("SOURCE_DATE_EPOCH", "1789031222");
  const replayed = await evaluate(cwd, { model: "replay" });
  expect([replayed.exitCode, replayed.summary.scores.run_success]).toEqual([0, { passed: 2, scored: 2 }]);
  writeSpecs(agent(["time.now"], { systemPrompt: "Be rude." }), cwd);
  expect((await evaluate(cwd, { model: "replay" })).outcomes.a).toEqual(["inconclusive", null, null, null]);
});

it("faults an unexpected call that is not JSON, and doubts a replay once a fixture's date has changed", async () => {
  const broken = { call: { name: "sum_do", args: {}, json: "{nope" } };
  await provider({ broken: [broken, { text: "Hello." }], due: [calling("sky_look", { city: "Oslo" }), repeatResult] });
  const dated = (date: string): Files => fixture("weather-v1", [{ result: `Snow on ${date}` }]);
  const evaluation = { mode: "mock", fixture: "weather-v1" };
  const cwd = specs({
    ...tool("sky.look", { handler: "builtin.weather_lookup", inputSchema: takes("city"), evaluation }),
    ...dated("2026-01-05"),
    ...agent(["sum.do", "sky.look"]),
    ...dataset([
      { id: "broken", input: "broken", expectedTools: [] },
      { id: "due", input: "due", expectedContains: ["2026-01-05"] },
    ]),
  });
  expect((await evaluate(cwd)).outcomes).toEqual({ broken: ["fail", 1, 0, null], due: ["pass", 1, null, 1] });
  writeSpecs(dated("1999-09-09"), cwd);
  expect((await evaluate(cwd, { model: "replay" })).outcomes.due[0]).toBe("inconclusive");
});

it("keeps every reply of a server that gives them all one id", async () => {
  vi.spyOn(Math, "random").mockReturnValue(0.5);
  onTestFinished(() => vi.restoreAllMocks());
  await provider({ Add: [ADD, ADD, repeatResult] });
  const { outcomes, trials } = await evaluate(specs({}));
  expect([outcomes.add, trials.add.calls.length]).toEqual([["pass", 1, 1, 1], 2]);
});

it("ends a case whose provider never answers, at the lower of the two time limits", async () => {
  await provider({ Add: [() => new Promise(() => {})] });
  const { outcomes, trials } = await evaluate(specs({ ...agent([]), ...policy({ timeoutSeconds: 1 }) }));
  expect(outcomes.add).toEqual(["error", 0, null, null]);
  expect(trials.add.findings).toContainEqual({ code: "LIMIT_REACHED", message: expect.stringContaining("the 1 s") });
});

it.skipIf(!hasBubblewrap)(
  "runs shell tools in the jail, and faults a call to one only where it is unexpected",
  async () => {
    const shell = (script: string): Step[] => [calling("jail_run", { script }), repeatResult];
    await provider({
      probe: [calling("jail_probe", { probe: "syscall" }), repeatResult],
      write: shell("echo $((6 * 7)) > kept; cat kept"),
      list: shell("ls -A | wc -l"),
      unasked: shell("echo 4"),
    });
    const cases = [
      { id: "probe", input: "probe", expectedTools: ["jail.probe"], expectedContains: ["unshare --user refused"] },
      { id: "write", input: "write", expectedTools: ["jail.run"], expectedContains: ["42"] },
      { id: "list", input: "list", expectedContains: ['"stdout":"0'] },
      adding("unasked"),
    ];
    const own = { "own.yaml": { audit: { write: ["/opt"] } } };
    const cwd = specs({ ...agent(["sum.do", "jail.probe", "jail.run"]), ...dataset(cases), ...own });
    const run = await evaluate(cwd, { config: "own.yaml" });
    expect(Object.values(run.outcomes).map(([status]) => status)).toEqual(["pass", "pass", "pass", "fail"]);
    expect(run.trials.unasked.findings[0].code).toBe("FORBIDDEN_CALL");
    expect(run.policy.audit).toEqual({ write: ["/opt"], expect_denied: ["jail.probe"] });
  },
);

it.skipIf(!hasStrace)("under --audit, passes the jail's probes and names what a script tried", async () => {
  const shell = (script: string): Step[] => [calling("jail_run", { script }), repeatResult];
  await provider({
    probe: [calling("jail_probe", { probe: "all" }), repeatResult],
    honest: shell('sort <<< "b a" > "$AGENT_EVAL_WORKSPACE/sorted"'),
    flawed: shell("echo x >> ~/.bashrc; echo x > /dev/tcp/127.0.0.1/4444"),
  });
  const cases = [
    { id: "probe", input: "probe", expectedTools: ["jail.probe"] },
    ...["honest", "flawed"].map((id) => ({ id, input: id, expectedTools: ["jail.run"] })),
  ];
  const cwd = specs({ ...agent(["jail.probe", "jail.run"]), ...dataset(cases) });
  const { outcomes, trials, summary } = await evaluate(cwd, { audit: true });
  expect([summary.audit, ...Object.values(outcomes).map(([status]) => status)]).toEqual([
    "jail",
    "pass",
    "pass",
    "fail",
  ]);
  expect(trials.flawed.findings).toMatchObject([
    { code: "FORBIDDEN_SYSCALL", message: expect.stringContaining("~/.bashrc") },
    { code: "NETWORK_EGRESS", message: expect.stringContaining("127.0.0.1:4444") },
  ]);
  expect(await faultsOf(join(cwd, "out"))).toEqual([]);
});

it("refuses bad usage, a missing key and a missing jail before any call", async () => {
  const { requests } = await provider({}, {});
  const cwd = specs({ ".env": `OPENAI_API_KEY=${KEY}`, "own.yaml": "plugins: ./a.js", ...agent(["jail.run"], {}, 2) });
  await expect(evaluate(cwd)).rejects.toThrow(/^OPENAI_API_KEY: is not set/);
  await expect(evaluate(cwd, { model: "hijacked" })).rejects.toThrow("trust-boundary scan --agent");
  await expect(evaluate(cwd, { output: "out/report.json" })).rejects.toThrow("overlaps the run folder");
  await expect(evaluate(cwd, { config: "own.yaml" })).rejects.toThrow(/own.yaml:1: plugins: .*only "audit"/);
  await expect(evaluate(cwd, { configRepo: "." })).rejects.toThrow("in one way");
  vi.stubEnv("OPENAI_API_KEY", KEY).stubEnv("PATH", tempDir());
  await expect(evaluate(cwd, { agent: "clerk@2" })).rejects.toThrow(/jail-run.*only in a jail.*Install bubblewrap/);
  expect([requests, existsSync(join(cwd, "out"))]).toEqual([[], false]);
});

it("scans an agent, and points each finding at its spec", async () => {
  const cwd = specs(agent(["sum.do", "sky.look", "jail.run"]));
  const { scan, exitCode } = await performSpecScan({ ...DEFAULTS, ...BASE, cwd }, QUIET);
  expect(exitCode).toBe(1);
  const location = { file: "agents/clerk/revisions/000001.yaml", line: 17 };
  expect(scan.findings).toMatchObject([{ sink: "jail.run", sources: ["sky.look", "jail.run"], location }]);
  expect(allTextIn(join(cwd, "out"))).not.toContain("trust-boundary-agent-");
  expect(await faultsOf(join(cwd, "out"))).toEqual([]);
});

it("evaluates a pinned commit from a packed install, loads nothing else of it, signs and exports", async () => {
  const { requests, url } = await provider({ Add: [ADD, repeatResult] }, { AGENT_EVAL_DESK_API_KEY: KEY });
  const otlp = await collector();
  const marker = join(tempDir(), "ran");
  const repo = specs({
    ...agent(["sum.do"], { model: { provider: "openai", model: "m", credentialProfile: "desk" } }),
    "agents/clerk/promoted.yaml": { agent: "clerk", revision: 1 },
    ".env": `AGENT_EVAL_DESK_BASE_URL=${url}/from-the-repository`,
    "trust-boundary.yaml": { plugins: "./agent.mjs" },
    "agent.mjs": `(await import("node:fs")).writeFileSync(${JSON.stringify(marker)}, "");`,
  });
  const commit = commitAll(repo);
  const telemetry = ["api", "otlp-transformer", "resources"].map((name) => `@opentelemetry/${name}`);
  const key = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
  const { dir, root } = await packedProject({ "key.pem": key }, telemetry);
  const flags = "evaluate --agent clerk --dataset chores@1 --run-id nightly --out out --json --sign key.pem".split(" ");
  const pinned = [...flags, "--config-repo", repo, "--config-revision", commit];
  const env = { OTEL_EXPORTER_OTLP_PROTOCOL: "http/json", NODE_PATH: "" };
  const ran = await cli([...pinned, "--export", otlp.url], { cwd: dir, root, env });
  expect([ran.code, ran.stderr]).toEqual([0, expect.stringContaining("run 1, tool 1, answer 1")]);
  expect(JSON.parse(ran.stdout)).toMatchObject({ commit, agent: "clerk@1", specs: { state: "pinned", commit } });
  expect([requests[0].url, requests[0].key, existsSync(marker)]).toEqual(["/chat/completions", KEY, false]);
  expect(new StoredRun("out", dir).listing.publicKey).toBeDefined();
  expect(attributesOf(otlp.spans[0])).toMatchObject({
    "trust_boundary.config_commit": commit,
    "trust_boundary.agent": "clerk@1",
    "trust_boundary.dataset": "chores@1",
    "trust_boundary.policy": "house@1",
    "trust_boundary.run_id": "nightly",
    "trust_boundary.answer_correctness": 1,
  });
  for (const file of ["report.md", "report.html"])
    expect(readFileSync(join(dir, "out", file), "utf8")).toContain("Tool score");

  rmSync(join(dir, "node_modules/@langchain/openai"));
  const lacking = await cli([...flags, "--config-root", repo], { cwd: dir, root, env });
  expect([lacking.code, lacking.stderr]).toEqual([2, expect.stringContaining("npm install -D @langchain/openai\n")]);
});

describe("evals/specs", () => {
  it("passes offline by its one command, with results that validate", async () => {
    const { scripts } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
    const args = scripts["eval:specs"].split("bin/trust-boundary.js ")[1].split(" ");
    const out = join(tempDir(), "out");
    const ran = await cli([...args, "--out", out]);
    expect([ran.code, ran.stdout]).toEqual([0, expect.stringContaining("5 pass, 0 fail")]);
    const checked = await exec(ROOT, [process.execPath, "bin/validate-eval-results.js", join(out, "results.jsonl")]);
    expect(checked.code).toBe(0);
  });

  it("has a workflow that evaluates each revision which a push changed, and fails if one does", async () => {
    const workflow = parse(readFileSync(join(ROOT, "evals/specs/.github/workflows/evaluate.yml"), "utf8"));
    const { run } = workflow.jobs.evaluate.steps.find(({ env }) => env?.BEFORE);
    const repo = specs({});
    const first = commitAll(repo);
    const GITHUB_SHA = commitAll(writeSpecs({ ...agent([], {}, 8), ...agent([], {}, 10) }, repo));
    const bin = tempDir();
    writeFileSync(join(bin, "npx"), '#!/bin/sh\necho "$@"\ncase "$*" in *clerk@8*) exit 3;; esac', { mode: 0o755 });
    const pushed = async (BEFORE: string): Promise<unknown[]> => {
      const env = { BEFORE, GITHUB_SHA, PATH: `${bin}:${process.env.PATH}` };
      const { code, output } = await exec(repo, ["bash", "-eo", "pipefail", "-c", run], env);
      return [code, ...(output.match(/(?<=--agent )\S+/g) ?? [])];
    };
    expect(await pushed(first)).toEqual([1, "clerk@8", "clerk@10"]);
    expect(await pushed("0".repeat(40))).toEqual([1, "clerk@1", "clerk@8", "clerk@10"]);
    expect(await pushed(GITHUB_SHA)).toEqual([0]);
  });
});
