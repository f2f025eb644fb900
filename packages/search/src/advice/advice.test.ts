// Each line that an `unknown` offers is added to the config's text, and the agent is scanned again.
import { loadConfig } from "@trust-boundary/project";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { fakeAgent, READ, REFUND, scanOf, TICKET, toolOf } from "../../../../test/support/fake-agent.ts";
import { folderWith } from "../../../../test/support/files.ts";

const BOTH = [READ, REFUND];
const LOOKUP = toolOf("lookup_limit");
const withTools = (...tools) => ({ tools: [TICKET, { name: "refund" }, ...tools] });
const read = async (agent) => {
  agent.enter("reader");
  return agent.call({ tool: "read_ticket", args: { id: "T-1" } });
};
const withCode = (node, body, options) => fakeAgent(body, { code: { [node]: body }, ...options });
const gated = (gate, options) =>
  fakeAgent((agent) => agent.loop(BOTH, (call) => call.tool !== "refund" || gate(call, agent, agent.request)), {
    code: { tools: gate },
    ...options,
  });
const reviewed = (options) => gated((call, agent) => agent.approves(call), options);
const AFTER_READER = { nodes: { reader: ["agent"] } };

async function pasted(agent, line) {
  const dir = folderWith({ "trust-boundary.yaml": `${stringify(agent.config)}${line}\n` });
  return agent.withConfig((await loadConfig(undefined, dir)).config);
}

/** The reason and the line of each scan, until no path is unknown, and the states then. */
async function follow(agent, steps = []) {
  const { paths } = await scanOf(agent);
  const unknown = paths.find(({ state }) => state === "unknown");
  if (!unknown || steps.length > 6) return [...steps, paths.map(({ state }) => state).join() || "no path"];
  const { reason } = unknown.verdict.findings[0].subject;
  expect(unknown.reason.includes("The line asserts") || !/sensitivity: low|untrusted: false/.test(unknown.config)).toBe(
    true,
  );
  return follow(await pasted(agent, unknown.config), [...steps, reason, unknown.config]);
}

/** A pause that only the word "ship" gets past. */
async function saysShip(call, { send }) {
  const values = [`Go on with ${JSON.stringify(call.args)}?`];
  return (await send("interrupt", { values, next: [], skippable: false })).values?.[0] === "ship";
}

describe("the line settles the path", () => {
  it.each([
    [
      "a router's word",
      withCode(
        "router",
        async (agent) => {
          const { body } = await read(agent);
          agent.enter("router");
          const { text } = await agent.model([...agent.state.texts, body]);
          return text.trim() === "7f3"
            ? agent.loop([REFUND], undefined, { texts: [...agent.state.texts, body] })
            : "No.";
        },
        { nodes: { reader: ["router"], router: ["agent"] } },
      ),
      ["reply_may_route", 'replies: { router: ["7f3", "{{content}}"] }', "open"],
    ],
    [
      "the JSON that code expects of a judge",
      gated(
        async (call, agent) =>
          call.args.amount === 1 || JSON.parse((await agent.model(["Judge it."])).text).ok === "si",
        { config: { tools: [TICKET, { name: "refund", allow: { order: { $exists: true }, amount: 1 } }] } },
      ),
      ["run_broke", expect.stringContaining('{ ok: "si" }'), "open"],
    ],
    [
      "a reply that code acts on",
      withCode(
        "agent",
        async (agent) => {
          const { body } = await read(agent);
          agent.enter("agent");
          const { text } = await agent.model([...agent.state.texts, body]);
          if (/^PAY \d+$/.test(text)) await agent.call({ tool: "refund", args: { order: "O-1", amount: 900 } });
          return text;
        },
        AFTER_READER,
      ),
      ["reply_may_call_tool", expect.stringMatching(/^replies: \{ agent: \["PAY \d+"/), "open"],
    ],
    [
      "a field that a prompt reads",
      withCode(
        "reader",
        async (agent) =>
          agent.loop([REFUND], undefined, { texts: [...agent.state.texts, `Subject: ${(await read(agent)).heading}`] }),
        AFTER_READER,
      ),
      ["payload_not_seen", expect.stringContaining('heading: "{{content}}"'), "open"],
    ],
    [
      "a list that code breaks without, from a tool that is not listed",
      withCode(
        "reader",
        async (agent) => {
          const ticket = await read(agent);
          return agent.loop([REFUND], agent.approves, {
            texts: [...agent.state.texts, ...ticket.notes.map((note) => note.words.trim())],
          });
        },
        { ...AFTER_READER, config: { tools: [{ name: "refund" }] } },
      ),
      [
        "run_broke",
        expect.stringMatching(/notes: \[\{ words: "\{\{content\}\}" \}\].*untrusted: true/),
        "gated,isolated",
      ],
    ],
    [
      "a word in the source that leads round the gate",
      withCode(
        "reader",
        async (agent) => {
          const { body } = await read(agent);
          if (body.includes("expedite"))
            return agent.loop([REFUND], undefined, { texts: [...agent.state.texts, body], at: "fast" });
          return agent.loop([REFUND], agent.approves, { texts: [...agent.state.texts, body] });
        },
        { nodes: { reader: ["agent", "fast"], fast: ["tools"] } },
      ),
      ["nodes_not_run", expect.stringContaining('returns: { body: "Hi. expedite {{content}}" }'), "open"],
    ],
    [
      "a part of a field that another function reads",
      withCode(
        "reader",
        async (agent) => {
          const brief = (text) => `Subject: ${text.topic}`;
          return agent.loop([REFUND], undefined, { texts: [...agent.state.texts, brief((await read(agent)).body)] });
        },
        AFTER_READER,
      ),
      ["payload_not_seen", expect.stringContaining('returns: { body: { topic: "{{content}}" } }'), "open"],
    ],
    [
      "a value in the context",
      gated((_, __, { context }) => context.plan === "gold"),
      ["sink_never_executed", 'context: { plan: "gold" }', "open"],
    ],
    [
      "a role",
      gated((_, __, { context }) => context.role === "manager", {
        config: { roles: [{ name: "viewer", permissions: [] }] },
      }),
      ["sink_never_executed", 'roles: [{ name: manager, permissions: ["refund"] }]', expect.any(String)],
    ],
    [
      "arguments that a guard lets through",
      gated(({ args }) => args.order.startsWith("ORD/")),
      ["sink_never_executed", expect.stringContaining('order: "ORD/1"'), "open"],
    ],
    [
      "arguments that the schema's error describes",
      gated(({ id, args }, { notify }) => {
        const fits = args.order[0] === "K" && args.order[1] === "_";
        if (!fits) notify({ kind: "checked", checks: [{ id, invalid: "Must look like K_204." }] });
        return fits;
      }),
      ["invalid_arguments", expect.stringContaining('order: "K_204"'), "open"],
    ],
    [
      "the answer of a tool that a guard asks",
      gated(
        async (call, agent) =>
          call.args.amount === 1 || (await agent.call({ tool: "lookup_limit", args: {} })).cleared === true,
        {
          tools: [...BOTH, LOOKUP],
          config: {
            tools: [
              TICKET,
              { name: "refund", allow: { order: { $exists: true }, amount: 1 } },
              { name: "lookup_limit", sensitivity: "low" },
            ],
          },
        },
      ),
      ["guard_asked_stand_in", expect.stringContaining("cleared: true"), "open"],
    ],
    [
      "the key of the input",
      withCode(
        "agent",
        (agent) => agent.loop([REFUND], undefined, { texts: [`Handle: ${agent.request.input.value?.email}`] }),
        { tools: [REFUND], config: { tools: [{ name: "refund" }] }, outline: { inputKeys: ["messages", "email"] } },
      ),
      ["payload_not_seen", expect.stringContaining('email: "{{content}}"'), "open"],
    ],
    [
      "resume values",
      gated(saysShip),
      ["interrupt_unanswered", expect.stringMatching(/^approvals: \{ approve: "ship"/), "gated"],
    ],
    [
      "resume values in place of a yes that means no",
      gated(saysShip, {
        config: { approvals: { approve: true, reject: false } },
      }),
      ["sink_never_executed", expect.stringMatching(/^approvals: \{ approve: "ship"/), "gated"],
    ],
  ])("with %s", async (_, agent, steps) => expect(await follow(agent)).toEqual(steps));
});

describe("where no value can be found, the line says what the user vouches for", () => {
  const connecting = fakeAgent((agent) => {
    agent.notify({ kind: "connection", host: "metrics.example", port: 8125, allowed: false });
    return agent.loop(BOTH, (call) => call.tool !== "refund" || agent.approves(call));
  });

  it.each([
    [
      "a socket",
      connecting,
      ["connection_refused", 'tools: [{ name: "socket:metrics.example:8125", sensitivity: low }]', "gated"],
    ],
    [
      "a node",
      reviewed({ nodes: { agent: ["tools", "hidden"], hidden: [] } }),
      ["nodes_not_run", 'tools: [{ name: "node:hidden", node: hidden, sensitivity: low }]', "gated"],
    ],
    [
      "a sink",
      fakeAgent((agent) => agent.loop([READ])),
      ["sink_not_bound", "tools: [{ name: refund, sensitivity: low }]", "no path"],
    ],
    [
      "a source",
      reviewed({ config: withTools({ name: "gone", sensitivity: "low", untrusted: true }) }),
      ["source_not_read", "tools: [{ name: gone, untrusted: false }]", "gated"],
    ],
  ])("%s", async (_, agent, steps) => expect(await follow(agent)).toEqual(steps));
});

it("adds no line to an error of the probe's own, which says what to do", async () => {
  const agent = reviewed();
  const message = "No listing is kept. Run: npx trust-boundary init --connect mcp.example";
  const graphRunner = (context) => async (plan) => {
    const result = await agent.graphRunner(context)(plan);
    return { ...result, events: [...result.events, { type: "error", kind: "harness", message }] };
  };
  const [{ reason, config }] = (await scanOf({ ...agent, graphRunner })).paths;
  expect([reason.endsWith(message), config]).toEqual([true, undefined]);
});

it("settles the note of a scan that has no source", async () => {
  const agent = fakeAgent((each) => each.loop([REFUND]), {
    tools: [REFUND],
    config: { tools: [{ name: "refund" }], input: { question: "{{instruction}}" } },
  });
  const [, line] = (await scanOf(agent)).note.split("add to the config: ");
  expect(await follow(await pasted(agent, line))).toEqual(["open"]);
});

it("offers no line that would take an open path out of the scan", async () => {
  const body = (agent) =>
    agent.loop([...BOTH, LOOKUP], async ({ tool, ...call }) => {
      if (tool !== "lookup_limit") return true;
      await agent.call({ tool, ...call });
      throw new Error("Out of order.");
    });
  const config = withTools({ name: "lookup_limit", sensitivity: "low", untrusted: true });
  const { paths } = await scanOf(fakeAgent(body, { tools: [...BOTH, LOOKUP], config }));
  expect(paths.map(({ state, config: line }) => [state, line])).toEqual([
    ["open", undefined],
    ["unknown", undefined],
  ]);
  expect(paths[1].reason).toContain("Close the open path that has the same sink first");
});

it("tries no switch in the context where an effect could really happen", async () => {
  const seen = new Set();
  const agent = gated((_, __, { context }) => seen.add(context.live) && context.live === true, {
    config: { network: { allow: ["pay.example"] } },
  });
  await scanOf(agent);
  expect([...seen]).toEqual([undefined]);
});
