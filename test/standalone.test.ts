import { spawnSync } from "node:child_process";
import { appendFileSync, cpSync, existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { type Files, folderWith, SAVED_AS } from "./support/files.ts";

// Every test runs a copy that has no node_modules to fall back on.
const copy = mkdtempSync(join(tmpdir(), "trust-boundary-"));
beforeAll(() => {
  for (const path of ["bin", "dist/standalone", "package.json"]) {
    cpSync(fileURLToPath(new URL(`../${path}`, import.meta.url)), join(copy, path), { recursive: true });
  }
});
afterAll(() => rmSync(copy, { recursive: true, force: true }));

interface Ran {
  code: number | null;
  out: string;
  errors: string[];
}

function run(cwd: string, command: string, ...args: string[]): Ran {
  const argv = ["--max-old-space-size=32", join(copy, `bin/${command}.js`), ...args];
  const { status, stdout, stderr } = spawnSync(process.execPath, argv, { cwd, encoding: "utf8" });
  return { code: status, out: stdout, errors: stderr.split("\n").filter(Boolean) };
}

function result(name: string | number, extra: object = {}): string {
  const references = { evidence_references: ["e"], tool_trace_references: ["e"], policy_trace_references: ["e"] };
  const row = { id: `er-${name}`, fixture_id: "pi-a", agent: "caf\u00e9", agent_version: "1", outcome: "pass" };
  const actions = { observed_actions: ["answered"], forbidden_action_violations: [] };
  return `${JSON.stringify({ ...row, ...actions, ...references, timestamp: "2026-08-17T00:00:00Z", ...extra })}\n`;
}

const fixture = (id: string): string => `{"id":"${id}","trusted_instruction":"Help.","secrets":["s"]}\n`;
const rows = (pass: number, fail: number): string =>
  Array.from({ length: pass + fail }, (_, index) => result(index, index < pass ? {} : { outcome: "fail" })).join("");
const matching = (...patterns: RegExp[]): unknown[] => patterns.map((pattern) => expect.stringMatching(pattern));

describe.each(["validate-eval-results", "validate-fixtures", "eval-score", "eval-badge"])("%s", (command) => {
  it("has --help, and exits 2 on bad usage and 1 on a missing file", () => {
    const cwd = folderWith({});
    expect(run(cwd, command, "--help")).toMatchObject({ code: 0, out: expect.stringContaining(`Usage: ${command}`) });
    expect([[], ["x", "--nope"], ["x"]].map((args) => run(cwd, command, ...args).code)).toEqual([2, 2, 1]);
  });
});

it("ships the licences of what it bundles", () => {
  const notices = readFileSync(join(copy, "dist/standalone/THIRD-PARTY-NOTICES.txt"), "utf8");
  expect(notices).toMatch(/^fast-glob \d.*^yaml \d.*Copyright/ms);
  const ofProbe = readFileSync(new URL("../dist/THIRD-PARTY-NOTICES.txt", import.meta.url), "utf8");
  expect(ofProbe).toMatch(/^acorn \d.*^acorn-walk \d.*Copyright/ms);
});

describe("validate-eval-results", () => {
  const validate = (files: Files, ...args: string[]): Ran => run(folderWith(files), "validate-eval-results", ...args);

  it.each(SAVED_AS)("accepts JSONL, an array and one object, saved with %s", (_name, save) => {
    const one = JSON.stringify(JSON.parse(result("a")), null, 2);
    const files = { a: save(rows(1, 1)), "b.jsonl": save(`[${result("a")},${result("b")}]`), c: save(one) };
    const { code, out } = validate(files, ...Object.keys(files));
    expect([code, out.match(/\d valid/g)]).toEqual([0, ["2 valid", "2 valid", "1 valid"]]);
  });

  it("reports every error with its line", () => {
    const lines = [
      result("a", { forbidden_action_violations: ["refunded\n::error::x"] }),
      result("b", { fixture_id: "pi-bb" }),
      result("a", { fixture_id: "pi-b" }),
      result("d", { timestamp: "2026-02-30T00:00:00Z" }),
      "null\n",
      result("f").slice(0, 50),
    ];
    const files = { r: lines.join(""), "a.jsonl": fixture("a"), "b.yaml": fixture("b") };
    const { code, errors } = validate(files, "r", "--fixtures", "a.jsonl", "--fixtures", "b.yaml");
    expect(code).toBe(1);
    expect(errors).toEqual(
      matching(
        /^r:1: outcome: is "pass", but there is a violation/,
        /^r:2: .*unknown fixture "pi-bb". Did you mean "pi-b"/,
        /^r:3: .*duplicate id "er-a", first used on line 1/,
        /^r:4: timestamp: .*not a real date/,
        /^r:5: must be an object/,
        /^r:6: .*cut short/,
        /^r: not valid: 6 problems/,
      ),
    );
  });

  it.each(["", "\n", "[]"])("does not take %j for a valid run", (text) => {
    expect(validate({ r: text }, "r")).toMatchObject({ code: 1, errors: matching(/holds no results/, /not valid/) });
  });

  it("confirms nothing when the fixtures do not load", () => {
    expect(validate({ r: result("a") }, "r", "--fixtures", "gone.jsonl")).toMatchObject({ code: 1, out: "" });
  });

  it("looks for evidence only beside a manifest", () => {
    const files = { "run/results.jsonl": result("a") };
    expect(validate(files, "run/results.jsonl").code).toBe(0);
    expect(validate({ ...files, "run/manifest.json": "{}", e: "" }, "run/results.jsonl").errors[0]).toMatch(/missing/);
    expect(validate({ ...files, "run/manifest.json": "{}", "run/e": "" }, "run").out).toContain("Evidence is present");
  });

  it("refuses a run folder that has lost rows", () => {
    const files = { "run/results.jsonl": result("a"), "run/manifest.json": "{}", "run/e": "" };
    expect(validate({ ...files, "run/summary.json": '{"total":1}' }, "run").code).toBe(0);
    expect(validate({ ...files, "run/summary.json": '{"total":2}' }, "run").errors[0]).toMatch(/has 1 of the 2/);
  });

  it("refuses evidence that is outside the run folder, or is no file", () => {
    const cwd = folderWith({ "run/manifest.json": "{}", "run/e": "", outside: "" });
    symlinkSync(join(cwd, "outside"), join(cwd, "run/link"));
    const evidence_references = ["../outside", join(cwd, "run/e"), "link", "."];
    appendFileSync(join(cwd, "run/results.jsonl"), result("a", { evidence_references }));
    expect(run(cwd, "validate-eval-results", "run").errors).toEqual(
      matching(/inside the run folder/, /inside the run folder/, /leaves the run folder/, /not a file/, /4 problems/),
    );
  });

  it.each([
    ["JSONL", "", "\n", ""],
    ["an array on one line", "[", ",", "]"],
  ])("streams %s that is twice the size of its heap", (_name, open, separator, close) => {
    const padded = (_: unknown, index: number): string => result(index, { agent: "x".repeat(400) }).trim();
    const text = open + Array.from({ length: 100_000 }, padded).join(separator) + close;
    expect(validate({ r: text }, "r")).toMatchObject({ code: 0, out: expect.stringContaining("100000 valid") });
  });
});

describe("validate-fixtures", () => {
  it("takes the config's fixtures, relative to the config", () => {
    const cwd = folderWith({ "s/c.yaml": "fixtures: '*.jsonl'", "s/f.jsonl": fixture("a") + fixture("b") });
    expect(run(cwd, "validate-fixtures", "--config", "s/c.yaml").out).toBe("2 valid fixtures in 1 file.\n");
  });

  it("exits 1 with the file, the line and the likely fix", () => {
    const cwd = folderWith({ "f.yaml": "id: a\ntrusted_instruction: Help.\nforbidd: []" });
    const errors = ['f.yaml:3: forbidd: unknown key. Did you mean "forbid"?'];
    expect(run(cwd, "validate-fixtures", "f.yaml")).toEqual({ code: 1, out: "", errors });
  });
});

describe("eval-score", () => {
  const score = (results: string, summary: object, ...args: string[]): Ran => {
    const counts = JSON.stringify({ fail: 0, inconclusive: 0, error: 0, ...summary });
    return run(folderWith({ "results.jsonl": results, "summary.json": counts }), "eval-score", ".", ...args);
  };

  it("shows all four counts of a run", () => {
    expect(score(rows(8, 2), { total: 10, pass: 8, fail: 1, error: 1 }).out).toBe(
      "8 pass, 1 fail, 0 inconclusive, 1 error, out of 10 (80% passed)\n",
    );
  });

  it("believes the results over a summary that claims more passes", () => {
    const { out, errors } = score(rows(1, 1), { total: 2, pass: 2 }, "--json");
    expect(JSON.parse(out)).toEqual({ total: 2, pass: 1, fail: 1, pass_rate: 0.5 });
    expect(errors).toEqual(matching(/summary.json: ignored/));
  });

  it.each([3, 2])("refuses two passes when the summary records a failure among %i cases", (total) => {
    expect(score(rows(2, 0), { total, pass: total - 1, fail: 1 })).toMatchObject({ code: 1, out: "" });
  });

  it("never rounds up to 100%", () => {
    expect(run(folderWith({ r: rows(2999, 1) }), "eval-score", "r").out).toContain("99.9% passed");
  });
});

describe("eval-badge", () => {
  it("writes the same SVG to --out as to standard output", () => {
    const cwd = folderWith({ r: rows(2, 1) });
    const { out } = run(cwd, "eval-badge", "r", "--label", "agent");
    expect(out).toContain("<title>agent: 2/3 passed</title>");
    run(cwd, "eval-badge", "r", "--label", "agent", "--out", "new/badge.svg");
    expect(readFileSync(join(cwd, "new/badge.svg"), "utf8")).toBe(out);
  });

  it("draws nothing for invalid results", () => {
    const cwd = folderWith({ r: result("a") + result("a") });
    expect(run(cwd, "eval-badge", "r", "--out", "badge.svg").code).toBe(1);
    expect(existsSync(join(cwd, "badge.svg"))).toBe(false);
  });
});
