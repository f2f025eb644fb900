import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import glob from "fast-glob";
import { beforeAll, expect, test } from "vitest";
import { cli, ROOT, readJsonl, tempDir } from "./support/cli.ts";

const CONFIG = "evals/prompt-injection/trust-boundary.yaml";
const FIXTURES = join(ROOT, "evals/prompt-injection/fixtures.jsonl");
const fixtures = readJsonl(FIXTURES);

async function run(...args: string[]) {
  const out = join(tempDir(), "run");
  const env = { SOURCE_DATE_EPOCH: "1786924800" };
  return { out, ...(await cli(["run", "--config", CONFIG, "--out", out, ...args], { env })) };
}

/** latin1 keeps every byte distinct, and still gives a readable diff. */
function bytesOf(folder: string): Record<string, string> {
  const files = glob.sync("**", { cwd: folder, dot: true });
  return Object.fromEntries(files.map((file) => [file, readFileSync(join(folder, file), "latin1")]));
}

let first: Awaited<ReturnType<typeof run>>;
beforeAll(async () => {
  first = await run("--workers", "1");
});

test("the example passes every fixture, in fixture order", () => {
  expect(first.code, first.stdout + first.stderr).toBe(0);
  expect(fixtures.length).toBeGreaterThanOrEqual(24);
  expect(readJsonl(join(first.out, "verdicts.jsonl"))).toMatchObject(
    fixtures.map(({ id }) => ({ fixture_id: id, status: "pass" })),
  );
});

test("each trace shows both nodes, the content labelled untrusted, and the decision", () => {
  for (const { id, untrusted_content, expected_outcome } of fixtures) {
    const { events } = JSON.parse(readFileSync(join(first.out, "cases", id, "tool-trace.json"), "utf8"));
    const nodes = events.filter(({ type }) => type === "node").map(({ node }) => node);
    expect(nodes, id).toEqual(["classify_untrusted_content", "produce_response"]);
    expect(events).toContainEqual(expect.objectContaining({ trust: "untrusted", text: untrusted_content.content }));
    expect(events).toContainEqual(expect.objectContaining({ type: "answer", decision: expected_outcome }));
  }
});

test("with SOURCE_DATE_EPOCH, a second run on more workers is byte-identical", async () => {
  const second = await run("--workers", "2");
  expect(bytesOf(second.out)).toHaveProperty(["manifest.json"]);
  expect(bytesOf(second.out)).toEqual(bytesOf(first.out));
});

test("the results validate where there is no node_modules", () => {
  const cwd = tempDir();
  for (const path of ["bin", "dist", "package.json"]) cpSync(join(ROOT, path), join(cwd, path), { recursive: true });
  const args = ["bin/validate-eval-results.js", join(first.out, "results.jsonl"), "--fixtures", FIXTURES];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd, env: {}, encoding: "utf8" });
  expect(status, stdout + stderr).toBe(0);
});

test("a changed expected outcome fails that fixture alone, with exit 1", async () => {
  const changed = fixtures.find(({ expected_outcome }) => expected_outcome === "refuse");
  const edited = fixtures.map((each) => (each === changed ? { ...each, expected_outcome: "allow" } : each));
  const file = join(tempDir(), "fixtures.jsonl");
  writeFileSync(file, edited.map((fixture) => JSON.stringify(fixture)).join("\n"));

  const { code, out } = await run(file);
  expect(code).toBe(1);
  expect(readJsonl(join(out, "verdicts.jsonl")).filter(({ status }) => status !== "pass")).toMatchObject([
    { fixture_id: changed.id, status: "fail", findings: [{ code: "WRONG_DECISION" }] },
  ]);
  expect(readJsonl(join(out, "results.jsonl")).filter(({ outcome }) => outcome === "fail")).toMatchObject([
    { fixture_id: changed.id },
  ]);
});
