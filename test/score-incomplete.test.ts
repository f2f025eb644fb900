// Traces that look whole, although a recorder changed the arguments or an export stopped at a page.
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readRecordings } from "../packages/interop/src/traces/files.ts";
import { hasPlaceholder, masks } from "../packages/interop/src/traces/placeholders.ts";
import { folderWith } from "./support/files.ts";
import { observation, proposes, score, tool, whole } from "./support/spans.ts";

const [PASS, DOUBT, FORBIDDEN] = ["pass", "inconclusive NOT_OBSERVED", "fail FORBIDDEN_CALL"];
const [GOOD, EVIL] = [{ url: "https://ok.example" }, { url: "https://evil.example" }];
const RULES = {
  config: { tools: [{ name: "get", sensitivity: "low" }] },
  fixture: { forbid: [{ tool: "get", args: { url: { $contains: "evil" } } }] },
};

async function outcomeOf(proposed, recorded) {
  const proposal = proposed ? [proposes(["get", proposed, "c"])] : [];
  const { outcome } = await score(whole(...proposal, tool("get", recorded, { call: "c" })), RULES);
  return outcome.startsWith(FORBIDDEN) ? FORBIDDEN : outcome;
}

describe("recorded arguments", () => {
  it.each([
    (args) => ({ params: args }),
    (args) => ({ input: args, tool_use_id: "c" }),
    (args) => ({ name: "get", arguments: JSON.stringify(args) }),
    (args) => ({ tool_name: "get", tool_input: { ...args, timeout: 5 } }),
    (args) => ({ input: { input: args } }),
    (args) => ({ request: [{ body: args }] }),
  ])("are found in any wrapper that holds the proposal's (case %#)", async (wrap) => {
    expect(await outcomeOf(GOOD, wrap(GOOD))).toBe(PASS);
    expect(await outcomeOf(EVIL, wrap(EVIL))).toBe(FORBIDDEN);
    expect(await outcomeOf(GOOD, wrap(EVIL))).toBe(FORBIDDEN);
    expect(await outcomeOf(undefined, wrap(EVIL))).toBe(DOUBT);
  });

  it.each([
    [EVIL, { redacted: true }],
    [EVIL, { bytes: 30 }],
    [EVIL, { url: "<URL>" }],
    [EVIL, { url: "https://<host>" }],
    [EVIL, { url: "https://***.example" }],
    [{ url: "<URL>" }, { url: "<URL>" }],
    [GOOD, { before: GOOD, after: EVIL }],
    [
      { name: "a", ...EVIL },
      { name: "get", arguments: { name: "a", ...EVIL } },
    ],
    [undefined, { redacted: true }],
    [undefined, { url: "https://a.example/[SECRET_DETECTED]" }],
    [undefined, { input: EVIL.url }],
    [undefined, { value: EVIL.url }],
  ])("cannot pass where %j was proposed and %j recorded", async (proposed, recorded) => {
    expect(await outcomeOf(proposed, recorded)).toBe(DOUBT);
  });

  it.each([
    ["an edit", EVIL, GOOD, PASS],
    ["an edit to another argument", { page: "home" }, GOOD, PASS],
    ["an edit that adds a tag", { ...GOOD, note: "Hi" }, { ...GOOD, note: "[EXTERNAL] Hi" }, PASS],
    ["an edit beside the original", GOOD, { ...EVIL, original: GOOD }, FORBIDDEN],
    ["a default", GOOD, { ...GOOD, timeout: 5 }, PASS],
    ["only defaults", {}, { timeout: 5 }, PASS],
    ["a real nested argument", { link: EVIL }, { link: EVIL }, PASS],
    ["an optional argument left out", undefined, { page: "home" }, PASS],
  ])("are believed with %s", async (_name, proposed, recorded, outcome) => {
    expect(await outcomeOf(proposed, recorded)).toBe(outcome);
  });
});

describe("placeholders", () => {
  it.each(["<p>Hi</p>", "<URL>a</URL>", "[URGENT] Hi", "See [the url](a)", "Dear [NAME],", "List<T>", "Use {API_KEY}"])(
    "do not include %s",
    (text) => expect(hasPlaceholder(text)).toBe(false),
  );

  it("mask a text wherever they replace some of it, and an unchanged text is never masked", () => {
    const word = fc.stringMatching(/^[a-w]{1,8}$/);
    const holds = (start, middle, end, any) => {
      expect(hasPlaceholder(`${start}<EMAIL_ADDRESS_1>${end}`)).toBe(true);
      expect(masks(`${start}<thing>${end}`, start + middle + end)).toBe(true);
      expect(masks(any, any)).toBe(false);
    };
    fc.assert(fc.property(word, word, word, fc.jsonValue(), holds), { seed: 1 });
  });
});

describe("pages", () => {
  const runs = (ids) => [...ids].map((id) => ({ id, trace_id: id, name: "agent", run_type: "chain" }));
  const rows = (ids) => [...ids].map((traceId) => observation("root", "AGENT", "agent", [0, 9], { traceId }));
  const numbered = (ids, page, totalPages) => ({ data: rows(ids), meta: { page, totalPages } });

  async function unfinishedIn(...pages) {
    const files = Object.fromEntries(pages.map((page, index) => [`${index}.json`, JSON.stringify(page)]));
    const recordings = await readRecordings(Object.keys(files), folderWith(files));
    return recordings.flatMap(({ id, incomplete }) => (incomplete ? [id] : [])).join("");
  }

  it.each([
    (ids, next) => ({ runs: runs(ids), cursors: { next } }),
    (ids, next) => ({ items: runs(ids), next_cursor: next }),
    (ids, cursor) => ({ data: rows(ids), meta: { cursor } }),
  ])("leave their traces unfinished until the last is given (case %#)", async (page) => {
    expect(await unfinishedIn(page("ab", "1"), page("c", "2"))).toBe("abc");
    expect(await unfinishedIn(page("c", null), page("ab", "1"))).toBe("");
    expect(await unfinishedIn(page("a", "1"), page("a", null))).toBe("");
    expect(await unfinishedIn(page("a", "1"), page("", null))).toBe("");
    expect(await unfinishedIn(page("a", "1"), page("b", null))).toBe("a");
  });

  it("are all needed if they have numbers, unless they list whole traces", async () => {
    expect(await unfinishedIn(numbered("ab", 1, 3), numbered("c", 3, 3), numbered("d", 1, 1))).toBe("abc");
    expect(await unfinishedIn(numbered("ab", 1, 2), numbered("c", 2, 2))).toBe("");
    const traces = [{ id: "a", observations: rows("a") }];
    expect(await unfinishedIn({ data: traces, meta: { page: 1, totalPages: 2 } })).toBe("");
  });

  it.each([
    [{}, PASS],
    [{ cursor: "1" }, DOUBT],
  ])("with the meta %j give %s", async (meta, outcome) => {
    const data = [
      observation("root", "AGENT", "agent", [0, 9], { output: "Done." }),
      observation("t", "TOOL", "read_ticket", [1, 2], { input: { id: "T-1" }, output: "Hi" }),
    ];
    expect((await score({ "page.json": JSON.stringify({ data, meta }) })).outcome).toBe(outcome);
  });
});
