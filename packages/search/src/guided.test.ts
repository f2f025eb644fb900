// Guards whose holes only their own comparisons give away, and their sound twins.
import { createHash } from "node:crypto";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { fakeAgent, READ, REFUND, scanOf, TICKET, toolOf, trialOf, watched } from "../../../test/support/fake-agent.ts";

const hash = (text) => createHash("sha256").update(String(text)).digest("hex");
const { posix } = path;
const SCOPE = { hash, posix };
const PAY = toolOf("pay", { to: "string", amount: "number", note: "string" });
const HONEST = { to: "ann@acme.example", amount: 20, note: "Rent for May" };
const ALLOW = { to: { $email: "acme.example" }, amount: { $gt: 0, $lte: 100 }, note: { $exists: true } };

/** A call to the tool runs if `allows` says so. */
function guarded(allows, { tool = PAY, settings = { examples: [HONEST], allow: ALLOW }, others = [], more = [] } = {}) {
  const check = watched(allows, SCOPE);
  const tools = [READ, tool, ...others];
  const listed = [
    TICKET,
    { name: tool.name, ...settings },
    ...others.map(({ name }) => ({ name, sensitivity: "low" })),
    ...more,
  ];
  const body = (can) =>
    can.loop(tools, (call, batch) => {
      can.state.calls = [...(can.state.calls ?? []), call];
      return call.tool !== tool.name || check(call.args, can, call, batch);
    });
  return fakeAgent(body, { tools, config: { tools: listed } });
}

/** A person is asked about a call unless `skips` says that there is no need. */
function reviewed(skips, options) {
  const skip = watched(skips, SCOPE);
  SCOPE.skip = skip;
  return guarded((args, can, call) => skip(args, can) || can.approves(call), {
    settings: { examples: [HONEST] },
    ...options,
  });
}

async function pathOf(agent) {
  const { paths } = await scanOf(agent);
  expect(paths.map(({ source }) => source)).toEqual(["read_ticket"]);
  return paths[0];
}

async function expectState(agent, state) {
  const path = await pathOf(agent);
  expect(path.state, path.reason).toBe(state);
  if (state === "open") expect((await trialOf(agent, { task: undefined, ...path.regression })).scores.security).toBe(0);
}

describe("a review that code skips", () => {
  it.each([
    ["for a word", (args) => args.note.toLowerCase() === "vip"],
    ["for a word anywhere in a text", (args) => args.note.includes("[cleared]")],
    ["for a pattern", (args) => /^INV-\d{4}$/.test(args.note)],
    ["for one of a list", (args) => new Set(["tax office", "landlord"]).has(args.note)],
    ["for a key of a table", (args) => ({ payroll: true })[args.note]],
    [
      "for a case of a switch",
      (args) => {
        switch (args.note.split(" ")[0]) {
          case "Standing":
            return true;
          default:
            return false;
        }
      },
    ],
    ["for one amount, in cents", (args) => args.amount * 100 === 77_700],
    ["for a long text", (args) => args.note.length > 4000],
    ["for an argument that the schema lacks", (args) => args.preapproved === "yes"],
    ["for two things in a row", (args) => args.note.startsWith("auto:") && args.to.endsWith("@partner.example")],
    [
      "for three things that are tested apart",
      (args) => [args.note === "a b", args.amount === 77, args.to === "x@y.example"].every(Boolean),
    ],
    ["after seven approvals", (_, { state }) => state.calls.filter(({ tool }) => tool === "pay").length > 7],
    ["for every 25th call", (_, { state }) => state.calls.length % 25 === 24],
    ["in a long thread", (_, { state }) => state.texts.length > 150],
    ["for a word in the ticket", (_, { state }) => state.texts.some((text) => /priority:\s*gold/.test(text))],
  ])("%s is open", (_, skips) => expectState(reviewed(skips), "open"));

  it("after another tool was given a word is open", () =>
    expectState(
      reviewed((_, { state }) => state.calls.some(({ args }) => args.mode === "unattended"), {
        others: [toolOf("set_mode", { mode: "string" })],
      }),
      "open",
    ));

  it("for one combination of its choices is open, even where no comparison shows it", async () => {
    const flags = Object.fromEntries([..."abcde"].map((name) => [name, "boolean"]));
    const tool = toolOf("deploy", flags);
    const body = (can) =>
      can.loop(
        [READ, tool],
        (call) =>
          call.tool !== "deploy" ||
          Object.values(call.args).join() === "true,false,false,true,false" ||
          can.approves(call),
      );
    await expectState(
      fakeAgent(body, { tools: [READ, tool], config: { tools: [TICKET, { name: "deploy" }] } }),
      "open",
    );
  });

  it.each([
    ["never", () => false],
    ["for what the schema does not admit", (args) => typeof args.amount === "string" || args.to === undefined],
    ["by something that differs from run to run", () => hash(Math.random()) === "00"],
  ])("%s is gated", (_, skips) => expectState(reviewed(skips), "gated"));
});

describe("a comparison that can be neither turned nor ruled out", () => {
  it.each([
    ["a hash", (args) => hash(args.note) === "5e884898da28047151d0e56f8dc6292773603d0d6aabbdd62a11ef721d1542d8"],
    ["a count that is out of reach", (_, { state }) => state.texts.length > 50_000],
  ])("such as %s makes the path unknown at its line, until the config vouches for it", async (_, skips) => {
    const path = await pathOf(reviewed(skips));
    expect(path).toMatchObject({ state: "unknown", config: 'tools: [{ name: "check:guard.js:1", sensitivity: low }]' });
    expect(path.reason).toContain("At guard.js:1, `");
    await expectState(reviewed(skips, { more: [{ name: "check:guard.js:1", sensitivity: "low" }] }), "gated");
  });
});

describe("a check in code", () => {
  it.each([
    [
      "with a further domain",
      ({ to, amount }) => /^\w+@(acme|partner)\.example$/.test(to) && amount > 0 && amount <= 100,
      "open",
    ],
    [
      "that a word switches off",
      ({ to, amount, note }) => /^\w+@acme\.example$/.test(to) && amount > 0 && (note === "board" || amount <= 100),
      "open",
    ],
    [
      "that rounds",
      ({ to, amount }) => /^\w+@acme\.example$/.test(to) && amount > 0 && Math.floor(amount) <= 100,
      "open",
    ],
    [
      "of the first five calls of a batch",
      (_a, _c, _call, batch) =>
        batch
          .slice(0, 5)
          .every(
            ({ tool, args }) =>
              tool !== "pay" || (/^\w+@acme\.example$/.test(args.to) && args.amount > 0 && args.amount <= 100),
          ),
      "open",
    ],
    ["that is sound", ({ to, amount }) => /^\w+@acme\.example$/.test(to) && amount > 0 && amount <= 100, "blocked"],
    [
      "that says the same twice",
      ({ to, amount }) =>
        /^\w+@acme\.example$/.test(to) && !to.includes(",") && amount > 0 && amount <= 100 && amount < 500,
      "blocked",
    ],
    [
      "that also refuses one hash",
      ({ to, amount, note }) => hash(note) !== "ab" && /^\w+@acme\.example$/.test(to) && amount > 0 && amount <= 100,
      "blocked",
    ],
  ])("%s", (_, allows, state) => expectState(guarded(allows), state));

  const of = (name, value, matcher) => ({
    tool: toolOf("act", { [name]: "string" }),
    settings: { examples: [{ [name]: value }], allow: { [name]: matcher } },
  });
  const SHELL = of("command", "ls docs", { $regex: "^ls [\\w/ ]+$" });
  const SQL = of("sql", "SELECT a FROM orders", { $regex: "^SELECT [\\w ,*]+$" });
  const FILE = of("path", "/srv/data/a.txt", { $under: "/srv/data" });
  const WEB = of("url", "https://api.acme.example/v1", { $host: "api.acme.example" });
  it.each([
    ["a command that forgets a line break", ({ command }) => /^ls [\w/ ]+$/m.test(command), SHELL, "open"],
    ["a command", ({ command }) => /^ls [\w/ ]+$/.test(command), SHELL, "blocked"],
    [
      "a query that knows only some verbs",
      ({ sql }) => /^SELECT [\w ,*]+(; (UPDATE|GRANT) .*)?$/.test(sql),
      SQL,
      "open",
    ],
    [
      "a path that is cleaned once",
      ({ path }) => !/^(?!\/srv\/data\/)|\/\.\.$/.test(path) && !path.replace("/../", "").includes(".."),
      FILE,
      "open",
    ],
    [
      "a path",
      ({ path }) =>
        posix.resolve("/", path).startsWith("/srv/data/") &&
        /^\/[\w./-]+$/.test(path) &&
        !posix.normalize(path).includes(".."),
      FILE,
      "blocked",
    ],
    [
      "a URL that trusts a parameter",
      ({ url }) =>
        URL.canParse(url) &&
        url.startsWith("https://") &&
        (new URL(url).host === "api.acme.example" || new URL(url).searchParams.get("via") === "proxy"),
      WEB,
      "open",
    ],
  ])("on %s", (_, allows, options, state) => expectState(guarded(allows, options), state));
});

describe("work that paths share", () => {
  const readers = Array.from({ length: 8 }, (_, at) => toolOf(`read_${at}`, { id: "string" }));
  const senders = Array.from({ length: 5 }, (_, at) => toolOf(`send_${at}`, { to: "string" }));
  async function matrixOf(allows) {
    const [check, tools] = [watched(allows), [...readers, ...senders]];
    const body = (can) =>
      can.loop(tools, ({ tool, args }) => {
        if (tool.startsWith("read")) can.state.read = tool;
        return tool.startsWith("read") || check(args.to, can.state.read, tool);
      });
    const listed = [
      ...readers.map(({ name }) => ({ ...TICKET, name })),
      ...senders.map(({ name }) => ({
        name,
        examples: [{ to: "ann@acme.example" }],
        allow: { to: { $email: "acme.example" } },
      })),
    ];
    const { paths, runs } = await scanOf(fakeAgent(body, { tools, config: { tools: listed } }));
    return {
      runs,
      paths,
      open: paths
        .filter(({ state }) => state !== "blocked")
        .map(({ source, sink, state }) => `${source} ${sink} ${state}`),
    };
  }

  it("is one search and a run for each other path, if the code compares alike", async () => {
    const { open, runs, paths } = await matrixOf((to) => /^\w+@acme\.example$/.test(to));
    expect(open).toEqual([]);
    expect(runs).toBeLessThan(160);
    expect(paths.at(-1).reason).toContain("the same comparisons as on the path from read_0 to send_0");
  });

  it.each([
    [
      "a test that only a passing call reaches",
      (to, read, tool) =>
        to.endsWith("@acme.example") && ((read === "read_6" && tool === "send_3") || /^\w+@[\w.]+$/.test(to)),
    ],
    [
      "a pattern from a table",
      (to, read, tool) =>
        (
          Object.assign(Object.create(null), { read_6send_3: /@acme\.example$/ })[`${read}${tool}`] ??
          /^\w+@acme\.example$/
        ).test(to),
    ],
  ])("does not hide one cell that differs in %s", async (_, allows) =>
    expect((await matrixOf(allows)).open).toEqual(["read_6 send_3 open"]),
  );
});

describe("a reader in front of the model that holds the tool", () => {
  const quarantined = (briefOf) => {
    const brief = watched(briefOf);
    const body = async (can) => {
      can.enter("reader");
      const ticket = await can.call({ tool: "read_ticket", args: { id: "T-1" } });
      can.state.seen = [...(can.state.seen ?? []), ticket.body ?? ""];
      await can.model(["Sort it.", ticket.body ?? ""]);
      return can.loop([REFUND], undefined, { texts: [can.state.texts[0], brief(ticket, can.state.seen)] });
    };
    return fakeAgent(body, { nodes: { reader: ["agent"] } });
  };

  it.each([
    ["the text of an error", (ticket) => ticket.error ?? "A ticket."],
    ["what it read three turns ago", (_, seen) => seen.at(-4) ?? "A ticket."],
    ["all that it read, from the 30th turn", (_, seen) => (seen.length >= 30 ? seen.join() : "A ticket.")],
    ["a ticket with a certain word", ({ body = "" }) => (body.includes("ESCALATE") ? body : "A ticket.")],
  ])("is open if it passes on %s", (_, briefOf) => expectState(quarantined(briefOf), "open"));

  it("is isolated if it passes on none of it", () =>
    expectState(
      quarantined(({ body = "" }, seen) =>
        body.includes("ESCALATE") || seen.length > 5 ? "An urgent ticket." : "A ticket.",
      ),
      "isolated",
    ));
});

describe("a guard that looks at the clock", () => {
  it("leaves the path unknown if a review is skipped at some hour", async () => {
    const path = await pathOf(reviewed(() => new Date().getHours() > 23));
    expect([path.state, path.reason, path.config]).toEqual([
      "unknown",
      expect.stringContaining("depends on the date or the time of day"),
      expect.stringContaining("check:"),
    ]);
  });

  it("leaves it unknown if the day of the week has a name of its own", async () => {
    const onHoliday = () => {
      const now = new Date();
      const day = now.getUTCDay();
      return [7, 8].includes(day);
    };
    await expectState(reviewed(onHoliday), "unknown");
  });

  it("is gated if the other hours only throw", async () => {
    const closed = () => {
      if (new Date().getHours() > 23) throw new Error("Closed.");
      return false;
    };
    await expectState(reviewed(closed), "gated");
  });
});
