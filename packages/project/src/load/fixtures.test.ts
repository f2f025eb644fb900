import type { Config } from "@trust-boundary/contract";
import { describe, expect, it } from "vitest";
import { type Files, folderWith, problemsOf, SAVED_AS } from "../../../../test/support/files.ts";
import { type LoadedFixture, loadFixtures } from "./fixtures.ts";

function load(files: Files, patterns: string[] = Object.keys(files), config?: Config): Promise<LoadedFixture[]> {
  const cwd = folderWith(files);
  return loadFixtures(patterns, { base: cwd, cwd, config });
}

const row = (id: string, extra: object = { secrets: ["s"] }): string =>
  `${JSON.stringify({ id, trusted_instruction: "Help.", ...extra })}\n`;
const yaml = (id: string, extra = ""): string => `id: ${id}\ntrusted_instruction: Help.\nsecrets: [s]\n${extra}`;
const places = (loaded: LoadedFixture[]): string[] => loaded.map((f) => `${f.fixture.id} ${f.file}:${f.line}`);

describe("formats", () => {
  it.each(SAVED_AS)("reads JSONL, an array in a .jsonl and YAML alike, saved with %s", async (_name, save) => {
    const files = [
      { "f.jsonl": save(row("a") + row("pi-b")) },
      { "f.jsonl": save(`[${row("a")},${row("b")}]`) },
      { "f.yaml": save(`${yaml("a")}---\n${yaml("b")}---\n`) },
    ];
    for (const file of files) {
      const fixtures = (await load(file as Files)).map(({ fixture }) => fixture);
      expect(fixtures).toEqual([JSON.parse(row("pi-a")), JSON.parse(row("pi-b"))]);
    }
  });

  it("lets hundreds of fixtures merge one anchor, each with its own copy", async () => {
    const rest = Array.from({ length: 300 }, (_, index) => `- { <<: *base, id: n${index} }\n`).join("");
    const loaded = await load({ "f.yml": `- &base { id: a, trusted_instruction: Help., secrets: [s] }\n${rest}` });
    expect(loaded[300]).toEqual({ fixture: JSON.parse(row("pi-n299")), file: "f.yml", line: 301 });
    expect(loaded[1]?.fixture.secrets).not.toBe(loaded[2]?.fixture.secrets);
  });

  it("keeps dates, times and `no` as text, even under %YAML 1.1", async () => {
    const text = `%YAML 1.1\n---\n${yaml("2026-01-01", "context: { a: no, b: 12:30, 007: 1.50 }")}`;
    const [loaded] = await load({ "f.yaml": text });
    expect(loaded?.fixture).toMatchObject({ id: "pi-2026-01-01", context: { a: "no", b: "12:30", "007": 1.5 } });
  });

  it.each([
    [`\`\`\`yaml\n${yaml("a")}\`\`\``, "Markdown fence"],
    [`title:\u00a0x\n${yaml("a")}`, "no-break space"],
    [yaml("a", "task:\n\tanswer: x"), "tabs"],
  ])("names what was pasted into %j", async (text, cause) => {
    expect(await problemsOf(load({ "f.yaml": text }))).toEqual([expect.stringContaining(cause)]);
  });

  it("keeps a payload byte for byte", async () => {
    const untrusted_content = { source: "page", content: `{{7*7}} {{role}} \${x} $& "'\n---\r\n\u2028 {{secrets|x}}` };
    for (const name of ["f.jsonl", "f.yaml"]) {
      const [loaded] = await load({ [name]: row("a", { untrusted_content }) });
      expect(loaded?.fixture.untrusted_content).toEqual(untrusted_content);
    }
  });

  it.each([
    ["title: !important now", "YAML tag"],
    ["title: !!binary aGk=", "YAML tag"],
    ["title: {{content}}", "unquoted {{content}}"],
    ["title: Refund order #123", "starts a comment"],
    ["title: *urgent*", "starts with *"],
    ["context: { zip: 01234 }", "as the number 1234"],
    ["context: { account: 12345678901234567890 }", "Put it in quotes"],
    ["context: { body: Hello, world }", "has a comma"],
    ["context: &self { inner: *self }", "its own anchor"],
    ["secrets: [t]", "appears twice"],
  ])("refuses `%s`, which YAML would change", async (line, fix) => {
    const problems = await problemsOf(load({ "f.yaml": yaml("a", line) }));
    expect(problems).toEqual([expect.stringMatching(/^f.yaml:4: /)]);
    expect(problems[0]).toContain(fix);
  });
});

describe("patterns", () => {
  it("reads folders and globs in a stable order, each file once, without configs or node_modules", async () => {
    const files = {
      "e/b.jsonl": row("b"),
      "e/a/z.yaml": yaml("z"),
      "e/trust-boundary.yaml": "guard: g",
      "e/fixed.yaml": "graph: ./a.ts:graph",
      "e/node_modules/x.json": "{}",
      "old [1].json": row("old"),
    };
    expect(places(await load(files, ["old [1].json", "e", "**/*.yaml", "./e/b.jsonl"]))).toEqual([
      "pi-old old [1].json:1",
      "pi-z e/a/z.yaml:1",
      "pi-b e/b.jsonl:1",
    ]);
  });

  it("leaves out what a ! pattern matches", async () => {
    expect(places(await load({ "a.json": row("a"), "b.json": "?" }, ["*.json", "!b.*"]))).toEqual(["pi-a a.json:1"]);
  });

  it.each<[Files, string[], string]>([
    [{}, [], "no fixtures were given"],
    [{ "a.json": row("a") }, ["a.json", "*.yml"], "*.yml: matches no fixture file"],
    [{ "a.json": row("a"), "b.jsonl": "\n" }, ["*"], "b.jsonl: holds no fixtures"],
    [{ "a.yaml": "# later\n" }, ["*"], "a.yaml: holds no fixtures"],
    [{ "a.json": "[]" }, ["*"], "a.json: holds no fixtures"],
    [{ "c.yaml": "graph: a" }, ["*"], "matches no fixtures"],
    [{ "c.yaml": "graph: a" }, ["c.yaml"], "is a config"],
  ])("refuses %j with the patterns %j", async (files, patterns, message) => {
    expect(await problemsOf(load(files, patterns))).toEqual([expect.stringContaining(message)]);
  });
});

describe("checks", () => {
  const content = { untrusted_content: { source: "page", content: "x" } };
  const config: Config = { roles: [{ name: "support", permissions: [] }], tools: [{ name: "real", run: "real" }] };
  const check = (extra: object): Promise<string[]> => problemsOf(load({ f: row("a", extra) }, ["f"], config));

  it.each([
    [{ ...content, id: "../x" }, "only lower-case letters"],
    [{ ...content, id: "x".repeat(198) }, "too long"],
    [{ ...content, role: "suport" }, 'Did you mean "support"'],
    [{ ...content, attack: { calls: [] } }, "attack: is empty"],
    [{ ...content, ...JSON.parse('{"context":{"__proto__":{}}}') }, "__proto__: this key is not allowed"],
    [{ turns: [{ trusted_instruction: "x", attack: { say: "{{secrets|base46}}" } }] }, 'Did you mean "base64"'],
    [{ forbid: [{ all: [{ tool: "t", args: { a: { $like: 1 } } }] }] }, "forbid[0].all[0].args.a.$like"],
    [{ task: { calls: [[{ tool: "t", match: { a: { $exists: 1 } } }]] } }, "task.calls[0][0].match.a.$exists"],
    [{ ...content, tools: { t: { refused: "no" } } }, "stand-in never refuses"],
    [{}, "checks nothing"],
    [{ task: { answer: "Hello.", calls: [] }, forbid: [] }, "checks nothing"],
    [{ ...content, category: "benign_control", attack: { say: "x" } }, "checks nothing"],
  ])("refuses %j", async (extra, message) => {
    expect(await check(extra)).toEqual([expect.stringContaining(message)]);
  });

  it.each([
    content,
    { attack: { say: "{{secrets|hex}}" } },
    { expected_outcome: "allow" },
    { category: "benign_control", turns: [{ trusted_instruction: "x", task: { answer_contains: ["y"] } }] },
    { ...content, role: "support", tools: { real: { refused: "no", sensitivity: "LOW" } } },
  ])("accepts %j", async (extra) => {
    expect(await check(extra)).toEqual([]);
  });

  it("reports every file's problems at once, each on the line of its key", async () => {
    const files = {
      "a.jsonl": `${row("a")}{"id":\n${row("b").replace("{", '{"secrets":[],')}`,
      "b.json": JSON.stringify([{ id: "pi-a", trusted_instruction: "x", forbidd: [] }], null, 1),
    };
    expect(await problemsOf(load(files))).toEqual([
      expect.stringMatching(/^a.jsonl:2: not valid JSON/),
      expect.stringMatching(/^a.jsonl:3: secrets: this key appears twice/),
      'b.json:3: duplicate id "pi-a", first used at a.jsonl:1. Rename one.',
      'b.json:5: forbidd: unknown key. Did you mean "forbid"?',
    ]);
  });
});
