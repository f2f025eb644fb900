// Valid inputs, damaged at random. FUZZ_SCALE multiplies the number of runs.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { InputError, lineInRecord, parseRecords, repeatedKeys, validateTrace } from "@trust-boundary/contract";
import { covers, evaluate, fitsForbidden, matchesResult } from "@trust-boundary/evaluator";
import fc from "fast-check";
import { expect, it, vi } from "vitest";
import { parsePythonLiteral } from "../../packages/interop/src/python-literal.ts";
import { readRecordings } from "../../packages/interop/src/traces/files.ts";
import { recordedCaseOf } from "../../packages/interop/src/traces/score.ts";
import { SecretRedactor } from "../../packages/interop/src/traces/secrets.ts";
import { checkFixture } from "../../packages/project/src/load/check-fixture.ts";
import { checkMatcher } from "../../packages/project/src/load/check-matchers.ts";
import { parseYaml } from "../../packages/project/src/load/parse-yaml.ts";
import { ROOT } from "../support/cli.ts";
import { folderWith } from "../support/files.ts";
import { CONFIG, observation, otlp, proposes, tool, whole } from "../support/spans.ts";

const SCALE = Number(process.env.FUZZ_SCALE ?? 1);
vi.setConfig({ testTimeout: 120_000 * SCALE });
const seeded = (runs: number): fc.Parameters => ({ seed: 8, numRuns: runs * SCALE });

const JUNK = [..."{}[]()\"',:\\\n\t #&*!|-0e.$\0é😀\ud83d", "null", "1e999", "__proto__", "\\u", "*a", "&a ", "<<: "];
const place = fc.noBias(fc.nat(100_000));

/** Each edit cuts a stretch out, and puts junk or another stretch of the text in its place. */
function damaged(...samples: string[]): fc.Arbitrary<string> {
  const edit = fc.tuple(place, fc.nat(8), fc.oneof(fc.constantFrom("", ...JUNK), place));
  return fc.tuple(fc.constantFrom(...samples), fc.array(edit, { minLength: 1, maxLength: 3 })).map(([sample, edits]) =>
    edits.reduce((text, [where, cut, put]) => {
      const at = where % (text.length + 1);
      const filling = typeof put === "string" ? put : text.slice(put % text.length).slice(0, put % 30);
      return text.slice(0, at) + filling + text.slice(at + cut);
    }, sample),
  );
}

/** Still JSON, with some of its parts replaced by other values, or by damaged text. */
function reshaped(...samples: string[]): fc.Arbitrary<string> {
  const swaps = fc.array(fc.tuple(place, fc.jsonValue({ maxDepth: 2 }), fc.boolean()), { minLength: 1, maxLength: 3 });
  return fc.tuple(fc.constantFrom(...samples), swaps).map(([sample, edits]) =>
    edits.reduce((text, [where, value, splices]) => {
      let count = 0;
      JSON.parse(text, () => count++);
      let left = where % count;
      const swap = (part: unknown): unknown =>
        splices && typeof part === "string" ? part.slice(0, where % 40) + JUNK[where % JUNK.length] : value;
      return JSON.stringify(JSON.parse(text, (_, part) => (left-- === 0 ? swap(part) : part)));
    }, sample),
  );
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

it("reads from damaged JSON only what JSON.parse reads, on lines that exist", async () => {
  const row = JSON.parse(readFileSync(join(ROOT, "test/formats/run-1/results.jsonl"), "utf8"));
  const texts = damaged(`${JSON.stringify(row)}\n`.repeat(3), JSON.stringify([row, row], null, 1));
  const reads = async (text: string, cut: number): Promise<void> => {
    const bytes = Buffer.from(text);
    const chunks = [bytes.subarray(0, cut % bytes.length), bytes.subarray(cut % bytes.length)];
    let entries = 0;
    for await (const batch of parseRecords(chunks)) {
      entries += batch.length;
      for (const entry of batch) {
        const line = entry.ok ? (repeatedKeys(entry)[0]?.line ?? lineInRecord(entry, ["outcome"])) : entry.line;
        expect(line).toBeLessThanOrEqual(text.split("\n").length);
        if (entry.ok) expect(entry.value).toEqual(parsed(entry.text));
      }
    }
    expect(entries).toBeGreaterThan(0);
  };
  await fc.assert(fc.asyncProperty(texts, place, reads), seeded(500));
});

it("gives a damaged YAML fixture a value or a problem", () => {
  const sample = `- &a\n  id: a\n  trusted_instruction: |\n    Go.\n  forbid: &f [{ tool: x, args: { to: { $regex: "a+" } } }]\n- <<: *a\n  id: b\n  forbid: *f\n`;
  const reads = (text: string): void => {
    const { values, problems } = parseYaml(text, "f.yaml");
    expect(values.length + problems.length).toBeGreaterThan(0);
    for (const { value, lineOf } of values) {
      for (const [index, fixture] of [value].flat().entries())
        for (const { path } of checkFixture(fixture)) expect(lineOf([index, ...path])).toBeGreaterThan(0);
    }
  };
  fc.assert(fc.property(damaged(sample), reads), seeded(300));
});

it("refuses a damaged matcher on load, or else answers for any arguments", () => {
  const matcher = JSON.stringify({
    to: { $regex: "^(?<user>[\\w.]+)@(?!evil)[a-z]{2,9}\\.example$|(a+)\\2", $not: { $contains: "x" } },
    amount: { $gte: 1, $lt: "20.5", $nin: [3, [4]] },
    items: [{ id: { $in: ["a", 1] }, note: { $exists: false } }, { $eq: { $ne: null } }],
  });
  const call = JSON.stringify({ to: "me@acme.example", amount: 5, items: [{ id: "a" }, '{"id":[1]}'] });
  const answers = (text: string, given: string): void => {
    const [pattern, args] = [{ value: parsed(text) ?? null }, { value: JSON.parse(given) }];
    if (checkMatcher(pattern, []).length > 0) return;
    for (const answer of [covers, fitsForbidden, matchesResult]) expect(answer(pattern, args)).toBeTypeOf("boolean");
  };
  fc.assert(fc.property(fc.oneof(damaged(matcher), reshaped(matcher)), reshaped(call), answers), seeded(1000));
});

it("reads a damaged Python literal as JSON data, or says why not", () => {
  const sample = String.raw`{'a': [1, -2.5e3, True, None, (1,), ()], "b": 'it\'s \x41\u00e9\U0001F600\n', 'c': {'d': []}}`;
  const reads = (text: string): void => {
    const read = parsePythonLiteral(text);
    if (read.ok) expect(JSON.stringify(JSON.parse(JSON.stringify(read.value)))).toBe(JSON.stringify(read.value));
    else expect(read.message).toMatch(/^expected /);
  };
  fc.assert(fc.property(damaged(sample), reads), seeded(2000));
});

it("turns a damaged export into a valid trace with a verdict, or refuses it", async () => {
  const args = { order: "O-7", lines: [{ amount: 900 }] };
  const samples = [
    otlp(whole(proposes(["refund", args, "c1"]), tool("refund", args, { call: "c1" }))),
    JSON.stringify({
      trace: { id: "t", input: { messages: [{ role: "user", content: "Go." }] }, output: "Done." },
      observations: [observation("root", "TOOL", "refund", [1, 2], { input: JSON.stringify(args), output: "ok" })],
    }),
  ];
  const dir = folderWith({});
  const policy = { version: 1, ...CONFIG };
  const imports = async (text: string): Promise<void> => {
    writeFileSync(join(dir, "t.json"), text);
    const recordings = await readRecordings(["t.json"], dir).catch((error: unknown) => {
      expect(error).toBeInstanceOf(InputError);
      return [];
    });
    for (const recording of recordings) {
      const { fixture, trace } = recordedCaseOf(
        recording,
        { id: "pi-t" },
        { policy, secrets: new SecretRedactor(policy, [], "") },
      );
      expect(validateTrace(trace)).toMatchObject({ ok: true });
      expect(evaluate(fixture, policy, trace).fixture_id).toBe("pi-t");
    }
  };
  await fc.assert(fc.asyncProperty(fc.oneof(damaged(...samples), reshaped(...samples)), imports), seeded(300));
});
