import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, it } from "vitest";
import { loadConfig } from "./config.ts";

const dir = mkdtempSync(join(tmpdir(), "repeats-"));
afterAll(() => rmSync(dir, { recursive: true }));

function load(...lines) {
  writeFileSync(join(dir, "trust-boundary.yaml"), lines.join("\n"));
  return loadConfig(undefined, dir);
}

const problemsOf = (...lines) =>
  load(...lines).catch(({ problems }) => problems.map(({ line, message }) => [line, message]));

it("lays a later entry's keys over the same tool's, and knows the line of each", async () => {
  const { config, lineOf } = await load(
    "tools:",
    "  - { name: read, untrusted: true, returns: a }",
    "  - name: pay",
    "env: { A: 1.10 }",
    "tools: [{ name: mail }]",
    "tools: [{ name: read, returns: b }]",
    "env: { B: 007 }",
  );
  expect(config).toEqual({
    tools: [{ name: "read", untrusted: true, returns: "b" }, { name: "pay" }, { name: "mail" }],
    env: { A: "1.10", B: "007" },
  });
  const paths = [
    ["tools", 0, "untrusted"],
    ["tools", 0, "returns"],
    ["tools", 1],
    ["tools", 2],
    ["env", "A"],
    ["env", "B"],
  ];
  expect(paths.map(lineOf)).toEqual([2, 6, 3, 5, 4, 7]);
});

it("replaces approvals of the other form", async () => {
  const { config } = await load("approvals: { approve: 1, reject: 0 }", "approvals: { update: { ok: true } }");
  expect(config.approvals).toEqual({ update: { ok: true } });
});

it.each([
  [
    "a tool twice in the first list",
    ["tools: [{ name: a },", "  { name: a }]", "tools: [{ name: a }]"],
    /already listed/,
  ],
  ["a tool twice in a later list", ["tools: [{ name: a }]", "tools: [{ name: a }, { name: a }]"], /already listed/],
  ["a mistake in a later entry", ["tools: [{ name: a }]", "tools: [{ name: a, run: no }]"], /run/],
  ["a later value of the wrong kind", ["tools: [{ name: a }]", "tools: { name: a }", "tools: []"], /tools/],
  ["a repeat of another key", ["network: { allow: [] }", "network: { allow: [a] }"], /appears twice/],
  ["a repeat that is not at the top", ["context: { tools: 1,", "  tools: 2 }"], /appears twice/],
  ["approvals of both forms", ["version: 1", "approvals: { approve: 1, update: {} }"], /needs both/],
])("still reports %s, on its line", async (_, lines, message) => {
  expect(await problemsOf(...lines)).toEqual([[2, expect.stringMatching(message)]]);
});

it("gives each tool the last value that any list gave it", () => {
  const entry = fc.record(
    { name: fc.constantFrom("a", "b", "c"), untrusted: fc.boolean(), approval: fc.boolean() },
    { requiredKeys: ["name"], noNullPrototype: true },
  );
  const lists = fc.array(fc.uniqueArray(entry, { selector: ({ name }) => name }), { minLength: 1, maxLength: 4 });
  const holds = async (all) => {
    const { config } = await load(...all.map((list) => `tools: ${JSON.stringify(list)}`));
    const names = [...new Set(all.flat().map(({ name }) => name))];
    expect(config.tools).toEqual(
      names.map((name) => Object.assign({}, ...all.flat().filter((one) => one.name === name))),
    );
  };
  return fc.assert(fc.asyncProperty(lists, holds), { seed: 1, numRuns: 60 });
});
