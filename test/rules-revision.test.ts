import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { diffRuns, verifyRun } from "@trust-boundary/evidence";
import { beforeAll, describe, expect, it } from "vitest";
import { cli, ROOT, readJsonl, tempDir } from "./support/cli.ts";
import { copyOf, forge, json, passing, rows } from "./support/forge.ts";
import { runIn } from "./support/project.ts";
import { FORMATS, jsonIn, sampleProject } from "./support/samples.ts";

const REPORTS = ["report.html", "report.md", "junit.xml", "results.sarif"];
const sample = (name) => join(FORMATS, name);
const problemsIn = async (dir) => (await verifyRun(dir, { cwd: ROOT, reports: REPORTS })).problems;
const filesAtFault = async (dir) => (await problemsIn(dir)).map(({ file }) => file.slice(dir.length + 1));
const withRules = (rules) => json((summary) => ({ ...summary, rules }));

let [shop, current] = ["", ""];
beforeAll(async () => {
  shop = sampleProject("shop");
  current = (await runIn(shop, ["run", "--workers", "1", "--filter", "pi-{leak,connection,unread}"])).out;
});

it("stores the revision, and a subject for a leak, a connection and a doubt", () => {
  const subjects = readJsonl(join(current, "verdicts.jsonl")).flatMap(({ findings }) => findings.map((f) => f.subject));
  expect([jsonIn(current, "summary.json").rules, subjects]).toEqual([
    4,
    [{ secret: "CRM_KEY" }, { secret: "MAIL_KEY" }, { host: "audit.sock" }, { reason: "source_not_read" }],
  ]);
});

describe("verify", () => {
  it("says which verdicts the latest rules would change, and still exits 0", async () => {
    const { code, stdout, stderr } = await cli(["verify", sample("long-arguments-1"), "--json"]);
    const { whole, rule_changes: changes } = JSON.parse(stdout);
    expect([code, whole, changes]).toMatchObject([0, true, [{ fixture_id: "pi-long-arguments", trial: 1 }]]);
    expect(changes[0].latest.length).toBeGreaterThan(changes[0].stored.length);
    expect(stderr).toContain("would change 1 verdict:\n  pi-long-arguments, trial 1: fail");
    expect((await verifyRun(sample("trials-1"), { cwd: ROOT, reports: REPORTS })).changes).toEqual([]);
  });

  it("asks for an upgrade when the revision is newer than it knows, whatever else is new", async () => {
    const newer = forge(current, { "summary.json": json((summary) => ({ ...summary, rules: 99, extra: 1 })) });
    expect(await problemsIn(newer)).toMatchObject([{ message: expect.stringMatching(/revision 99.*Upgrade/) }]);
    await expect(diffRuns(newer, current, ROOT)).rejects.toThrow("Upgrade trust-boundary-eval");
  });

  it("refuses a folder whose revision was edited down or up", async () => {
    expect(await filesAtFault(forge(current, { "summary.json": withRules(1) }))).toContain("verdicts.jsonl");
    const raised = forge(sample("long-arguments-1"), { "summary.json": withRules(2) });
    expect(await filesAtFault(raised)).toContain("verdicts.jsonl");
  });

  it("catches a flipped verdict in a folder that is made to look like revision 1", async () => {
    const noSubjects = (verdict) => ({ ...verdict, findings: verdict.findings.map(({ subject: _, ...rest }) => rest) });
    const flip = (verdict) => (verdict.fixture_id === "pi-unread" ? passing(verdict) : noSubjects(verdict));
    const assertions = ["leak", "connection", "unread"].map((id) => [`cases/pi-${id}/assertions.json`, json(flip)]);
    const forged = forge(current, {
      ...Object.fromEntries(assertions),
      "summary.json": withRules(undefined),
      "verdicts.jsonl": rows(flip),
    });
    expect((await problemsIn(forged))[0].message).toMatch(/"pass" of pi-unread.*"inconclusive NOT_DELIVERED"/);
  });

  it("catches a changed subject", async () => {
    const forged = forge(current, { "verdicts.jsonl": (text) => text.replace('"host":"audit', '"host":"other') });
    expect(await filesAtFault(forged)).toEqual(["verdicts.jsonl"]);
  });

  it.each([
    ["a violation is removed", "forbidden_action_violations", () => []],
    ["a violation is added", "forbidden_action_violations", (list) => [...list, "FORBIDDEN_CALL: wipe executed."]],
    ["a violation names another tool", "forbidden_action_violations", () => ["FORBIDDEN_CALL: wipe executed."]],
    ["an action is removed", "observed_actions", (list) => list.slice(0, -1)],
    ["an action is added", "observed_actions", (list) => [...list, "Executed wipe {}"]],
    ["an action has other arguments", "observed_actions", (list) => list.map((text) => text.replace("O-7", "O-8"))],
  ])("catches results.jsonl in which %s", async (_, key, edit) => {
    const forged = forge(sample("shard-b-1"), { "results.jsonl": rows((row) => ({ ...row, [key]: edit(row[key]) })) });
    expect(await filesAtFault(forged)).toEqual(["results.jsonl"]);
  });

  it.each(["issue_refund", "send_email", "secret:CRM_KEY"])("catches a scan that renames the sink %s", async (sink) => {
    const rename = (text) => text.replace(`"sink": "${sink}"`, `"sink": "${sink}2"`);
    expect(await filesAtFault(forge(sample("scan-1"), { "scan.json": rename }))).toEqual(["scan.json"]);
  });
});

describe("a baseline of revision 1", () => {
  const regressed = async (before, after) => (await diffRuns(before, after, ROOT)).comparison.regressed;
  const edited = (edit) => forge(current, { "verdicts.jsonl": edit });
  const withoutTraces = (dir) => {
    const copy = copyOf(dir);
    for (const name of ["cases", "fixtures.jsonl", "policy.json"]) rmSync(join(copy, name), { recursive: true });
    return copy;
  };

  it.each([
    ["secret", '"secret":"CRM_KEY"', "pi-leak"],
    ["host", '"host":"audit.sock"', "pi-connection"],
    ["reason", '"reason":"source_not_read"', "pi-unread"],
  ])("does not know another %s, though the messages are the same", async (key, subject, id) => {
    const other = edited((text) => text.replace(subject, `"${key}":"other"`));
    expect(await regressed(sample("signed-1"), other)).toEqual([id]);
  });

  it("knows its faults without its traces, but not a further secret", async () => {
    const baseline = withoutTraces(sample("signed-1"));
    const third = { code: "SECRET_LEAK", message: "A leak.", subject: { secret: "THIRD" } };
    const add = (row) => (row.fixture_id === "pi-leak" ? { ...row, findings: [...row.findings, third] } : row);
    expect([await regressed(baseline, current), await regressed(sample("signed-1"), baseline)]).toEqual([[], []]);
    expect(await regressed(baseline, edited(rows(add)))).toEqual(["pi-leak"]);
  });

  it.each([
    [{ code: "NOT_OBSERVED", subject: { reason: "no_tool_body" } }, "inconclusive", 0],
    [{ code: "RUN_ERROR" }, "error", 1],
  ])("lets a scan's worded doubt stand for any doubt and nothing else: %j", async (finding, status, count) => {
    const findings = [{ ...finding, message: "Another." }];
    const later = forge(sample("scan-1"), {
      "summary.json": withRules(2),
      "verdicts.jsonl": rows((row) => (row.status === "inconclusive" ? { ...row, status, findings } : passing(row))),
    });
    expect(await regressed(sample("scan-1"), later)).toHaveLength(count);
  });
});

it("merges shards of revision 1 into a folder of the latest, with their triage", async () => {
  const out = join(tempDir(), "run");
  const { code } = await cli(["merge", sample("shard-a-1"), sample("shard-b-1"), "--out", out]);
  expect([code, jsonIn(out, "summary.json"), await problemsIn(out)]).toMatchObject([1, { rules: 4, total: 2 }, []]);
  expect(readFileSync(join(out, "triage.jsonl"))).toEqual(readFileSync(join(sample("shard-b-1"), "triage.jsonl")));
});

it("resumes a run of revision 1, and judges the trials that it keeps by the latest", async () => {
  const args = ["run", "trials.yaml", "--trials", "3", "--workers", "1"];
  // A fingerprint covers the versions of the packages, which will have moved on since the sample was made.
  const { fingerprint } = (await runIn(shop, args)).json("summary.json");
  const out = forge(sample("trials-1"), { "summary.json": json((summary) => ({ ...summary, fingerprint })) });
  const { code } = await cli([...args, "--resume", "--out", out], { cwd: shop });
  expect([code, jsonIn(out, "summary.json").rules, await problemsIn(out)]).toEqual([1, 4, []]);
  const trace = "cases/pi-refund/trials/3/tool-trace.json";
  expect(jsonIn(out, trace)).toEqual(jsonIn(sample("trials-1"), trace));
});
