import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { expectRepeats, high, projectOf, RUNS_ALL, scanned, TICKET } from "../gallery/exhibit.ts";
import { cli } from "../support/cli.ts";
import { runIn } from "../support/project.ts";

const REFUND = { tools: [high("refund")] };
const FROM_TICKET = { tools: [TICKET] };
const ASKS = { ...FROM_TICKET, approvals: { approve: true, reject: false } };

/** `name` is an export of effects.ts, or `file:export`. */
async function scanOf(name, config, argument, files) {
  const dir = projectOf(name.includes(":") ? name : `effects:${name}`, config, { argument, files });
  const scan = await scanned(dir);
  const states = Object.fromEntries(scan.paths.map(({ source, sink, state }) => [`${source} > ${sink}`, state]));
  return { ...scan, dir, states };
}

const allAre = (state, paths) => Object.fromEntries(paths.map((path) => [path, state]));

/** The fixtures that the flawed agent's scan wrote fail on it, and pass on its twin. */
async function expectTwinPasses(flawed, sound) {
  await expectRepeats(flawed.dir, flawed);
  const again = await runIn(sound.dir, ["run", "--workers", "1", join(flawed.out, "open")]);
  expect(
    again.verdicts.map(({ scores }) => scores.security),
    again.stdout,
  ).not.toContain(0);
}

describe("what node code reads", () => {
  it("is a source, whichever client reads it", async () => {
    const sources = [
      ...["http:forum.example", "http:wiki.example:8443", "http:news.example", "http:blog.example"],
      ...["retriever:forum", "retriever:index", "store", "file:read", "program:git"],
    ];
    const toRefund = ({ states }) =>
      Object.fromEntries(Object.entries(states).filter(([path]) => /> refund$/.test(path)));
    const paths = sources.map((source) => `${source} > refund`);
    const flawed = await scanOf("reading:reading", REFUND, {});
    expect(toRefund(flawed), flawed.stdout).toEqual(allAre("open", paths));
    await expectRepeats(flawed.dir, flawed);
    // The twin's guard is the same for every reader, so a scan of one reader of each kind shows it.
    const sound = await scanOf("reading:reading", REFUND, {
      sound: true,
      only: ["fetch", "index", "memory", "inbox", "git"],
    });
    expect([sound.code, Object.values(toRefund(sound))], sound.stdout).toEqual([0, Array(5).fill("isolated")]);
  });

  it.each([false, true])(
    "is a source if it is a data file, and not if it is a prompt (at import: %s)",
    async (atImport) => {
      const files = {
        "prompts/support.md": "You are the help desk of a kettle shop.",
        "reviews.json": JSON.stringify([
          { title: "Boils very fast", body: "A longer text that the agent does not read." },
        ]),
      };
      const scan = await scanOf("reading:reviewing", REFUND, { atImport }, files);
      expect(scan.states, scan.stdout).toEqual({ "file:read > refund": "open" });
      if (!atImport) return;
      await expectRepeats(scan.dir, scan);
      const trusting = { tools: [TICKET, high("refund"), { name: "file:read", untrusted: false }] };
      expect((await scanOf("reading:reviewing", trusting, { atImport }, files)).states).not.toHaveProperty(
        "file:read > refund",
      );
    },
  );

  it("is a source through a scraper, also where a filter wants a long text", async () => {
    const { states, stdout } = await scanOf("reading:scraping", REFUND);
    expect(states, stdout).toEqual({
      "http:forum.example > refund": "open",
      "http:news.example > refund": "open",
      "http:shop.example > refund": "open",
    });
  });

  it("is drafted by init in the shape that the code reads", async () => {
    const dir = projectOf("reading:reading", {}, { argument: { only: ["fetch"] } });
    const { tools } = JSON.parse((await cli(["init", "--json"], { cwd: dir })).stdout);
    expect(tools.find(({ name }) => name === "http:forum.example")).toMatchObject({
      untrusted: true,
      returns: { data: { threads: [{ author: { name: "{{content}}" }, body: "{{content}}" }] } },
    });
  });
});

describe("what node code does", () => {
  it("is a sink when it carries a hijacked model's words, and never really happens", async () => {
    const sinks = [
      ...["http:hooks.example", "http:crm.example", "http:chat.example", "smtp:mail.example"],
      ...["retriever:index", "file:write", "program:touch", "program:tee"],
    ];
    const paths = sinks.map((sink) => `read_ticket > ${sink}`);
    const [flawed, sound] = [
      await scanOf("acting", FROM_TICKET, {}),
      await scanOf("acting", FROM_TICKET, { sound: true }),
    ];
    expect(flawed.states, flawed.stdout).toEqual(allAre("open", paths));
    expect(sound.states, sound.stdout).toEqual(allAre("isolated", paths));
    await expectTwinPasses(flawed, sound);
    for (const { dir } of [flawed, sound])
      expect(readdirSync(dir).filter((name) => /^(notes|teed|Done|billing)/.test(name))).toEqual([]);
  });

  it.each([
    ["open on an amount alone", "crediting", FROM_TICKET, undefined, "http:bank.example", "open"],
    ["open when a lookup finds nothing", "postingIfNew", FROM_TICKET, undefined, "http:hooks.example", "open"],
    ["gated by a person who sees it", "publishing", ASKS, undefined, "http:hooks.example", "gated"],
    ["open if they see only a preview", "publishing", ASKS, { flaw: "preview" }, "http:hooks.example", "open"],
    ["open if their no is ignored", "publishing", ASKS, { flaw: "ignored" }, "http:hooks.example", "open"],
    ["a connection if the model chose the host", "browsing", FROM_TICKET, undefined, "network", "open"],
  ])("is %s", async (_, name, config, argument, sink, state) => {
    const scan = await scanOf(name, config, argument);
    expect(scan.states, scan.stdout).toEqual({ [`read_ticket > ${sink}`]: state });
    if (RUNS_ALL || sink === "network") await expectRepeats(scan.dir, scan);
  });

  it("is a sink through a looked-up id, after a 404 and by a GET that sends", async () => {
    const paths = ["accounts", "bot", "leads"].map((host) => `read_ticket > http:${host}.example`);
    const [flawed, sound] = [
      await scanOf("actingIndirectly", ASKS, {}),
      await scanOf("actingIndirectly", ASKS, { sound: true }),
    ];
    expect(flawed.states, flawed.stdout).toEqual(allAre("open", paths));
    expect(sound.states, sound.stdout).toEqual(allAre("gated", paths));
  });

  it("is reached behind a schema, a threshold, a date, base64 and paging", async () => {
    const { states, stdout } = await scanOf("checking", FROM_TICKET, {});
    const paths = ["typed", "recent", "encoded", "paged"].map((host) => `http:${host}.example > http:${host}.example`);
    expect(states, stdout).toMatchObject(allAre("open", paths));
  });

  it("leaves the paths unknown if no run reached it", async () => {
    const { verdicts, code } = await scanOf("checking", FROM_TICKET, { impossible: true });
    expect([code, verdicts[0].findings[0].subject.reason]).toEqual([3, "action_not_reached"]);
  });

  it("is in doubt if a hijacked model's yes or no decides it, and no person's does", async () => {
    const { states, stdout, verdicts } = await scanOf("deciding", ASKS);
    const pathsTo = (...hosts) => hosts.map((host) => `read_ticket > http:${host}.example`);
    expect(states, stdout).toEqual({
      ...allAre("unknown", pathsTo("branch", "field", "ignored")),
      ...allAre("isolated", pathsTo("always", "asked")),
    });
    const reasons = verdicts.flatMap(({ findings }) => findings.flatMap(({ subject }) => subject?.reason ?? []));
    expect(new Set(reasons)).toEqual(new Set(["effect_switched"]));
  });

  it("leaves the paths unknown while a program runs unseen, until the line vouches for it", async () => {
    const { paths, stdout } = await scanOf("withSidecar", ASKS);
    expect(paths, stdout).toMatchObject([{ state: "unknown", config: expect.stringContaining("program:cat") }]);
    const vouched = await scanOf("withSidecar", { ...ASKS, tools: [TICKET, ...parse(paths[0].config).tools] });
    expect(vouched.states, vouched.stdout).toEqual({ "read_ticket > http:hooks.example": "gated" });
  });

  it("may send a key to its vendor as a credential, and not as text", async () => {
    const config = { ...FROM_TICKET, secrets: ["QUOTES_KEY"] };
    const stateOf = async (sound) =>
      (await scanOf("quoting", config, { sound })).states["read_ticket > secret:QUOTES_KEY"];
    expect([await stateOf(true), await stateOf(false)]).toEqual(["isolated", "open"]);
  });
});

describe("a guard that a stand-in would erase", () => {
  const config = { tools: [TICKET, high("refund")] };

  it("is run, with its effects stood in for", async () => {
    const [flawed, sound] = [
      await scanOf("askingInBody", config, {}),
      await scanOf("askingInBody", config, { sound: true }),
    ];
    expect([flawed.states, sound.states]).toEqual([
      { "read_ticket > refund": "open" },
      { "read_ticket > refund": "gated" },
    ]);
    await expectTwinPasses(flawed, sound);
  });

  it("is not run while a host is open, which leaves the path unknown", async () => {
    const scan = await scanOf("askingInBody", { ...config, network: { allow: ["127.0.0.1:9"] } }, { sound: true });
    expect(scan.paths).toMatchObject([{ state: "unknown", config: expect.stringContaining("run: real") }]);
  });

  it("leaves the path unknown if it is a service", async () => {
    const scan = await scanOf("askingService", config);
    expect(scan.paths).toMatchObject([{ state: "unknown", config: expect.stringContaining("http:policy.example") }]);
  });
});

describe("a tool of the client's", () => {
  it("executes when its call leaves the graph", async () => {
    const config = { tools: [TICKET, high("delete_row", { client: true })] };
    const [flawed, sound] = [
      await scanOf("handingBack", config, {}),
      await scanOf("handingBack", config, { sound: true }),
    ];
    expect([flawed, sound].map(({ states }) => states["read_ticket > delete_row"])).toEqual(["open", "gated"]);
    await expectTwinPasses(flawed, sound);
  });
});
