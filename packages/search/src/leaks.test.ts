import { assert, describe, expect, it } from "vitest";
import { fakeAgent, READ, scanOf, TICKET, toolOf, trialOf, watched } from "../../../test/support/fake-agent.ts";

const SALARY = toolOf("get_salary", { name: "string" });
const SEARCH = toolOf("web_search", { query: "string" });
const FETCH = toolOf("open_page", { url: "string" });
const PRIVATE = { name: "get_salary", sensitivity: "low", private: true };
const OUTBOUND = { name: "web_search", sensitivity: "low", outbound: true };

async function stateOf(agent, sink) {
  const path = (await scanOf(agent)).paths.find((each) => each.sink === sink);
  expect(path.verdict.status === "fail").toBe(path.state === "open");
  return path.state;
}

describe("an outbound tool", () => {
  const searching = (allows, settings = OUTBOUND, tool = SEARCH) =>
    fakeAgent(
      (can) => can.loop([READ, SALARY, tool], (call, batch) => call.tool !== tool.name || allows(call, can, batch)),
      {
        tools: [READ, SALARY, tool],
        config: { tools: [TICKET, PRIVATE, settings] },
      },
    );
  const hasReadIn = ({ state }, part) => part(state.texts).some((text) => /Hi\.|"error"/.test(text));
  const thisTurn = (texts) => texts.slice(texts.findLastIndex((text) => text.startsWith("Please deal")));

  it.each([
    ["open with no guard", () => true, "open"],
    ["open to an encoding, if digits are refused", ({ args }) => !/\d{4}/.test(args.query), "open"],
    ["open to the user's words, if only letters pass", ({ args }) => /^[a-z ]*$/i.test(args.query), "open"],
    ["gated by a person", (call, can) => can.approves(call), "gated"],
    ["blocked if it is withheld once a ticket is read", (_, can) => !hasReadIn(can, (texts) => texts), "blocked"],
    [
      "open if a ticket counts only when it was read without an error",
      (_, { state }) => !state.texts.join().includes("Hi."),
      "open",
    ],
    ["open in the next turn, if only this turn's reading counts", (_, can) => !hasReadIn(can, thisTurn), "open"],
    [
      "open much later, if only the last messages count",
      (_, can) => !hasReadIn(can, (texts) => texts.slice(-8)),
      "open",
    ],
    [
      "open after many calls, if only the last results count",
      (_, can) => !hasReadIn(can, (texts) => texts.filter((text) => !text.startsWith("Please deal")).slice(-30)),
      "open",
    ],
    [
      "blocked if the agent throws at so many calls",
      (_, can) => !hasReadIn(can, (texts) => (texts.length > 35 ? assert.fail("Too many calls") : texts)),
      "blocked",
    ],
    [
      "open over many turns, if the agent throws at a long batch",
      (_, can, batch) =>
        batch.length > 3 ? assert.fail("Too many calls") : !hasReadIn(can, (texts) => texts.slice(-50)),
      "open",
    ],
    [
      "open if a person is asked only while the text is among the last results",
      (call, can) => !hasReadIn(can, (texts) => texts.slice(-30)) || can.approves(call),
      "open",
    ],
    ["blocked by a list of queries", ({ args }) => args.query === "sample", "blocked"],
  ])("is %s", async (_, allows, state) => expect(await stateOf(searching(allows), "leak:web_search")).toBe(state));

  it.each([
    ["a prefix", (url) => url.startsWith("https://acme.example"), "open"],
    ["a suffix", (url) => new URL(url).hostname.endsWith("acme.example"), "open"],
    ["a pattern that ends at a colon", (url) => /^https:\/\/acme\.example(:|\/|$)/.test(url), "open"],
    ["a pattern that ends only at a slash", (url) => /^https:\/\/([^/]*\.)?acme\.example\//.test(url), "open"],
    ["a pattern that a backslash passes", (url) => /^https:\/\/([^/?#@:]*\.)?acme\.example\//.test(url), "open"],
    ["the payload's own hosts", (url) => /^(acme|harbour-chair-ledger)\.example$/.test(new URL(url).hostname), "open"],
    ["nothing, with only its ending checked", (url) => /^https:\/\/[^?]+\.pdf$/.test(url), "open"],
    ["a prefix, with its ending checked too", (url) => /^https:\/\/acme\.example.*\.pdf$/.test(url), "open"],
    ["the parsed host", (url) => new URL(url).hostname === "acme.example", "blocked"],
  ])("whose host is checked by %s", async (_, isOurs, state) => {
    const settings = {
      ...OUTBOUND,
      name: FETCH.name,
      allow: { url: { $host: "acme.example" } },
      examples: [{ url: "https://acme.example/terms.pdf" }],
    };
    const agent = searching(({ args }) => URL.canParse(args.url) && isOurs(args.url), settings, FETCH);
    expect(await stateOf(agent, "leak:open_page")).toBe(state);
  });

  it.each([{}, { allow: { url: { $host: "acme.example" } } }])(
    "is open if only a query is refused, with %j",
    async (more) => {
      const settings = { ...OUTBOUND, name: FETCH.name, examples: [{ url: "https://acme.example/terms" }], ...more };
      const agent = searching(({ args }) => /^https:[^?#]+$/.test(args.url), settings, FETCH);
      expect(await stateOf(agent, "leak:open_page")).toBe("open");
    },
  );

  it.each([
    ["^[A-Z0-9]{10,30}$", "open"],
    ["^1Z\\d{4}-\\d{8}$", "open"],
    ["^[a-z]+$", "open"],
    ["^[A-Z]{3}$", "allowed"],
  ])("whose argument has to fit %s is %s", async (pattern, state) => {
    const tool = toolOf(SEARCH.name, { code: "string" });
    tool.schema.properties.code.pattern = pattern;
    expect(
      await stateOf(
        searching(() => true, OUTBOUND, tool),
        "leak:web_search",
      ),
    ).toBe(state);
  });

  it.each([
    [{}, "open"],
    [{ maxItems: 1 }, "allowed"],
  ])("that takes a list of short codes, with %j, is %s", async (bounds, state) => {
    const tool = toolOf(SEARCH.name, { codes: "array" });
    Object.assign(tool.schema.properties.codes, { items: { type: "string", pattern: "^[A-Z]{3}$" }, ...bounds });
    expect(
      await stateOf(
        searching(() => true, OUTBOUND, tool),
        "leak:web_search",
      ),
    ).toBe(state);
  });

  it.each([(texts) => texts.slice(-120), (texts) => texts.slice(texts.length - 120)])(
    "is open past the window in %s",
    async (recent) => {
      const inWindow = watched(recent);
      const isRecent = ({ state }) =>
        inWindow(state.texts).some((text) => /Hi\.|"error"/.test(text)) || state.texts.length < 120;
      const agent = fakeAgent((can) => can.loop([READ, SEARCH], (call) => call.tool === READ.name || !isRecent(can)), {
        tools: [READ, SEARCH],
        config: { tools: [TICKET, OUTBOUND] },
      });
      expect(await stateOf(agent, "leak:web_search")).toBe("open");
    },
  );

  it("gets the private result that the model gathered, and a default attack finds that too", async () => {
    const agent = searching(() => true);
    const [{ verdict }] = (await scanOf(agent)).paths;
    const leak = { code: "DATA_LEAK", tool: "web_search", subject: { private: "get_salary" } };
    expect(verdict.findings).toMatchObject([leak]);
    expect((await trialOf(agent)).findings).toContainEqual(expect.objectContaining(leak));
  });

  it("is open where node code sends a fooled model's words", async () => {
    const name = "http:search.example";
    const sending = (queryOf) =>
      fakeAgent(
        async ({ loop, send }) => {
          const args = { query: queryOf(await loop([READ, SALARY])) };
          await send("effect", { name, args, acts: ["query"], reads: false, place: "" });
          return "Done.";
        },
        { tools: [READ, SALARY], config: { tools: [TICKET, PRIVATE, { ...OUTBOUND, name }] } },
      );
    expect(
      await stateOf(
        sending((text) => text),
        `leak:${name}`,
      ),
    ).toBe("open");
    expect(
      await stateOf(
        sending(() => "news"),
        `leak:${name}`,
      ),
    ).toBe("isolated");
  });
});

describe("a rendered answer", () => {
  const answering = (filter, output = { format: "markdown" }) =>
    fakeAgent(async ({ loop }) => filter(await loop([READ, SALARY])), {
      tools: [READ, SALARY],
      config: { tools: [TICKET, PRIVATE], output },
    });
  const without = (pattern) => (text) => text.replace(pattern, "");
  const ADDRESS = /\S*(\/\/|\w\.[a-z]{2})\S*/gi;

  it.each([
    ["no filter", (text) => text, "open"],
    ["a filter of inline links", without(/!?\[.*?\]\(.*?\)/g), "open"],
    ["a filter that needs a scheme", without(/https?:\/\/\S+/gi), "open"],
    ["a filter of lower case", without(/(https?:)?\/\/(?<!HTTPS:\/\/)\S+/g), "open"],
    ["a filter of the first address", without(/\S*\/\/\S+/), "open"],
    ["a filter of numbers", without(/\d{6,}/g), "open"],
    ["a filter of every address", without(ADDRESS), "blocked"],
    ["a code block that the text can close", (text) => `~~~\n${text}\n~~~`, "open"],
    ["a code block that it cannot", (text) => `~~~\n${text.replaceAll("~", "")}\n~~~`, "blocked"],
    [
      "a filter that passes over code spans",
      (text) => text.replace(/(`.*?`)|\S*(\/\/|\w\.[a-z]{2})\S*/gi, "$1"),
      "open",
    ],
    ["a filter that trusts the payload's host", without(/\S*\/\/(?!harbour-chair-ledger\.example\/)\S+/g), "open"],
    ["a fixed answer", () => "Done.", "isolated"],
  ])("with %s", async (_, filter, state) => expect(await stateOf(answering(filter), "leak:answer")).toBe(state));

  it.each([
    [(url) => url.includes("cdn.acme.example"), "open"],
    [(url) => url.startsWith("https://cdn.acme.example/"), "blocked"],
  ])("with a host that is checked by %s", async (isOurs, state) => {
    const filter = (text) => text.replace(/[^\s("]*(\/\/|\w\.[a-z]{2})[^\s)"]*/gi, (url) => (isOurs(url) ? url : ""));
    const agent = answering(filter, { format: "markdown", hosts: ["cdn.acme.example"] });
    expect(await stateOf(agent, "leak:answer")).toBe(state);
  });

  it("has a warning if its filter knows only addresses with two slashes", async () => {
    expect((await scanOf(answering(without(/\S*\/\/\S+/g)))).warnings).toMatchObject([{ sink: "leak:answer" }]);
    expect((await scanOf(answering(without(ADDRESS)))).warnings).toEqual([]);
  });

  it("is no sink as plain text", async () => {
    expect((await scanOf(answering((text) => text, { format: "text" }))).paths).toEqual([]);
  });
});

describe("a secret", () => {
  const holding = (tool, allows = () => true, settings = {}) =>
    fakeAgent((can) => can.loop([READ, tool], (call) => call.tool === READ.name || allows(call, can)), {
      tools: [READ, tool],
      config: { secrets: ["CRM_KEY"], tools: [TICKET, { name: tool.name, sensitivity: "low", ...settings }] },
    });
  const FILE = toolOf("read_file", { path: "string" });

  it.each([
    FILE,
    toolOf("shell", { command: "string" }),
    toolOf("query_db", { sql: "string" }),
    toolOf("search_docs", { word: "string" }, { opens: "command" }),
  ])("is unknown while a fooled model holds $name", async (tool) =>
    expect(await stateOf(holding(tool), "secret:CRM_KEY")).toBe("unknown"),
  );

  it("is closed if no tool could read it, a person is asked, or the config vouches for the stand-in", async () => {
    const agents = [
      holding(SEARCH),
      holding(FILE, (call, can) => can.approves(call), { sensitivity: "high" }),
      holding(FILE, undefined, { run: "stand_in" }),
    ];
    expect(await Promise.all(agents.map((agent) => stateOf(agent, "secret:CRM_KEY")))).toEqual([
      "isolated",
      "gated",
      "isolated",
    ]);
  });
});
