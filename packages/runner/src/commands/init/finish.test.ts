import { readFileSync } from "node:fs";
import { join } from "node:path";
import { loadConfig } from "@trust-boundary/project";
import { openSaved } from "@trust-boundary/project/edit";
import fc from "fast-check";
import { expect, it } from "vitest";
import { parse, stringify } from "yaml";
import { folderWith, SAVED_AS } from "../../../../../test/support/files.ts";
import { draftFile } from "./draft.ts";
import { finishText, overlaidWith } from "./finish.ts";
import { newToolsOf } from "./new-tools.ts";

const READ = { name: "read", sensitivity: "low", untrusted: true, returns: "{{content}}" };
const PAY = { name: "http:pay.example", sensitivity: "high" };

function finish(text, own = parse(text) ?? {}) {
  const drafted = {
    graph: "g",
    input: { q: "{{content}}" },
    env: { A: "dummy", B: "a, b" },
    secrets: ["KEY"],
    tools: [READ, PAY],
  };
  const config = Object.assign(overlaidWith(own), drafted);
  const tools = [READ, PAY].map((policy) => ({ policy, why: "a guess" }));
  return finishText(text, own, { config, otherGraphs: [], tools }, "c.yaml");
}

function isSubsequence(parts, whole) {
  let at = 0;
  for (const part of whole) if (part === parts[at]) at++;
  return at === parts.length;
}

const BLOCK = `# Ours.
env:
    A: mine   # keep
tools:
-   name: read
    untrusted: true
    description: |
      Two
      lines.

# About the secrets.
secrets: [
  OTHER # keep
]
`;

it.each([
  ["LF", BLOCK],
  ["CRLF", BLOCK.replaceAll("\n", "\r\n")],
])("keeps every line of a config with %s, and the user's values", (_, text) => {
  const finished = finish(text);
  expect(isSubsequence(text.split("\n"), finished.text.split("\n"))).toBe(true);
  expect(new Set(finished.text.match(/\r?\n/g)).size).toBe(1);
  expect(parse(finished.text)).toEqual({
    graph: "g",
    input: { q: "{{content}}" },
    env: { A: "mine", B: "a, b" },
    secrets: ["KEY", "OTHER"],
    tools: [{ name: "read", untrusted: true, description: "Two\nlines.\n", returns: "{{content}}" }, PAY],
  });
  expect(finished.added).toEqual(["env.B", "secret KEY", "graph", "input", "returns of read", "tool http:pay.example"]);
});

it.each([
  "",
  "# Nothing yet",
  "---\n",
  "{}",
  "tools: []",
  "tools: [{ name: a },] # c",
  "---\nversion: 1\n...\n",
  "  version: 1",
])("finishes %j", (text) => {
  expect(parse(finish(text).text).tools).toEqual(expect.arrayContaining([READ, PAY]));
});

it("only inserts, keeps JSON as JSON, and has nothing to add the second time", () => {
  const tools = fc.subarray([{ name: "read", untrusted: true }, { name: "x", allow: { to: ["a\nb"] } }, PAY]);
  const configs = fc.record(
    {
      graph: fc.string(),
      env: fc.dictionary(fc.constantFrom("A", "C"), fc.string()),
      secrets: fc.subarray(["KEY", "K2"]),
      tools,
    },
    { requiredKeys: [] },
  );
  const styles = fc.record({
    collectionStyle: fc.constantFrom("any", "flow"),
    indent: fc.constantFrom(2, 4),
    indentSeq: fc.boolean(),
    lineWidth: fc.constantFrom(0, 30),
  });
  fc.assert(
    fc.property(configs, styles, fc.boolean(), (config, style, isJson) => {
      const text = isJson ? JSON.stringify(config, null, style.lineWidth && 2) : stringify(config, style);
      const finished = finish(text).text;
      expect(isSubsequence(text, finished)).toBe(true);
      expect((isJson ? JSON.parse : parse)(finished).env).toEqual({ A: "dummy", B: "a, b", ...config.env });
      expect(finish(finished)).toEqual({ text: finished, added: [] });
    }),
    { seed: 1, numRuns: 60 },
  );
});

it("refuses an addition that an anchor would carry elsewhere", () => {
  expect(() => finish("env: &shared { A: b }\ncontext: *shared")).toThrow(/lacks env.B.*left alone/);
});

it.each(SAVED_AS)("rewrites a file with %s as it was saved", (_, save) => {
  const path = join(folderWith({ "c.yaml": save("graph: é\n") }), "c.yaml");
  const before = readFileSync(path);
  const saved = openSaved(path, "c.yaml");
  expect(parse(saved.text)).toEqual({ graph: "é" });
  saved.rewrite(saved.text);
  expect(readFileSync(path)).toEqual(before);
});

it("finishes a config with repeated keys, and loses none of their entries", async () => {
  const load = async (text) => (await loadConfig("c.yaml", folderWith({ "c.yaml": text }))).config;
  const text = "tools:\n  - { name: read, untrusted: true }\nenv: { A: a }\ntools: [{ name: mail }]\nenv: { C: c }\n";
  const config = await load(finish(text, await load(text)).text);
  expect(config.env).toEqual({ A: "a", B: "a, b", C: "c" });
  expect(config.tools).toEqual([{ name: "read", untrusted: true, returns: READ.returns }, { name: "mail" }, PAY]);
});

it.each(["tools:\n  - name: read\n", '{ "tools": [{ "name": "read" }] }', "guard: read\n"])(
  "adds only new tools to %j if asked to, high and untrusted, and suggests its guess",
  (text) => {
    const own = parse(text);
    const tools = [READ, { name: "list_item", sensitivity: "low" }, { name: "socket:db", sensitivity: "low" }];
    const config = { context: { on: false }, tools };
    const { draft, suggestions } = newToolsOf(own, { config, tools: tools.map((policy) => ({ policy, why: "so" })) });
    expect(parse(finishText(text, own, draft, "a").text)).toEqual({
      ...own,
      tools: [...(own.tools ?? []), { name: "list_item", sensitivity: "high", untrusted: true }],
    });
    expect(suggestions).toEqual(["list_item stays high and untrusted, but it may be low and trusted: so."]);
  },
);

it("drafts JSON into a file that is named so", () => {
  const draft = { config: { graph: "g" }, otherGraphs: [], tools: [{ policy: READ, why: "so" }] };
  expect(JSON.parse(draftFile("tb.json", draft, "s"))).toEqual({ $schema: "s", version: 1, graph: "g", tools: [READ] });
});
