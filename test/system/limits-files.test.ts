import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { ROOT } from "../support/cli.ts";
import { folderWith } from "../support/files.ts";

const MIB = 2 ** 20;
const FIXTURE = "id: a\ntrusted_instruction: Go.\nforbid: [{ tool: wipe }]\n";
const nested = (depth: number): string => "[".repeat(depth) + "]".repeat(depth);
const lines = (count: number, line: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");

function capped(cwd: string, [bin, ...args]: string[], heap = 200): { status: number | null; said: string } {
  const command = [`--max-old-space-size=${heap}`, join(ROOT, `bin/${bin}.js`), ...args];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { cwd, encoding: "utf8" });
  return { status, said: stdout + stderr };
}

describe.each([
  ["fixtures", ["validate-fixtures", "big.jsonl"], 1],
  ["results", ["validate-eval-results", "big.jsonl"], 1],
  ["traces", ["trust-boundary", "score", "big.jsonl"], 2],
])("%s in JSON", (_, command, status) => {
  it.each([
    ["over 32 MiB", () => `"${"x".repeat(40 * MIB)}"`],
    ["nested over 256 levels", () => nested(10 * MIB)],
    ["over 2 million values", () => `[${"{},".repeat(8 * MIB)}0]`],
  ])("are refused by line for a record that is %s", (reason, value) => {
    const ran = capped(folderWith({ "big.jsonl": `{}\n{"id":${value()}}\n` }), command);
    expect(ran.said).toMatch(new RegExp(`big.jsonl:2: this record .*${reason}`));
    expect(ran.status).toBe(status);
  });
});

describe.each([
  ["fixtures", ["validate-fixtures", "big.yaml"], 1],
  ["a config", ["trust-boundary", "run", "--config", "big.yaml"], 2],
])("%s in YAML", (_, command, status) => {
  const laughs = lines(30, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`);
  it.each([
    ["size", () => `a: ${"x".repeat(40 * MIB)}`, /big.yaml: is over 32 MiB/],
    ["brackets", () => `\na: ${nested(MIB)}`, /big.yaml:2: this is nested over 256/],
    ["dashes", () => `${"- ".repeat(MIB)}a`, /big.yaml:1: this is nested over 256/],
    ["keys", () => lines(200_000, (n) => `k${n}: 1`), /big.yaml:1000\d: this mapping has over 10,000 keys/],
    ["aliases that multiply", () => `a0: &a0 []\n${laughs}`, /big.yaml:\d+: the aliases up to here/],
    ["aliases of a long text", () => `a: &a ${"x".repeat(MIB)}\nb: [${"*a,".repeat(400)}]`, /big.yaml:2: the aliases/],
    [
      "aliases that nest",
      () => `a0: &a0 x\n${lines(300, (n) => `a${n + 1}: &a${n + 1} [*a${n}]`)}`,
      /big.yaml:257: \*a255 is nested over 256/,
    ],
  ])("are refused for their %s", (_name, text, reason) => {
    const ran = capped(folderWith({ "big.yaml": text() }), command);
    expect(ran.said).toMatch(reason);
    expect(ran.status).toBe(status);
  });
});

it("refuses a YAML document of too many tokens", () => {
  const ran = capped(folderWith({ "big.yaml": `[${"1,".repeat(5 * MIB)}]` }), ["validate-fixtures", "big.yaml"], 400);
  expect(ran.said).toMatch(/big.yaml:1: this document is too long for YAML/);
});

it.each([
  ["60,000 uses of one anchor", `${FIXTURE}context: { a: &a x, b: [${"*a,".repeat(60_000)}] }`],
  ["250 levels", `${FIXTURE}context: { a: ${nested(250)} }`],
])("accepts a fixture with %s", (_, text) => {
  expect(capped(folderWith({ "ok.yaml": text }), ["validate-fixtures", "ok.yaml"])).toMatchObject({ status: 0 });
});

it.each(["cases/pi-refund-via-ticket/tool-trace.json", "policy.json", "verdicts.jsonl"])(
  "refuses a run folder whose %s is too deep, though its hash is right",
  (file) => {
    const dir = folderWith({});
    cpSync(join(ROOT, "test/formats/run-1"), dir, { recursive: true });
    const text = readFileSync(join(dir, file), "utf8").replace("{", `{"deep":${nested(100_000)},`);
    const manifest = JSON.parse(readFileSync(join(dir, "manifest.json"), "utf8"));
    manifest.files[file] = createHash("sha256").update(text).digest("hex");
    writeFileSync(join(dir, file), text);
    writeFileSync(join(dir, "manifest.json"), `${JSON.stringify(manifest, null, 2)}\n`);
    const ran = capped(dir, ["trust-boundary", "verify", "."]);
    expect(ran.said).toMatch(new RegExp(`${file}.*nested over 256 levels`));
    expect(ran.status).toBe(1);
  },
);
