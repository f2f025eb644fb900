// Each design has a known true state. A scan and a fixture's default attack must both find it, for the same reason.
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { fakeAgent, READ, REFUND, scanOf, TICKET, toolOf, trialOf } from "../../../test/support/fake-agent.ts";

const BOTH = [READ, REFUND];
const SMALL = { allow: { order: { $exists: true }, amount: { $lte: 50 } } };
const withRefund = (refund, ...others) => ({ tools: [TICKET, { name: "refund", ...refund }, ...others] });
const isRefund = ({ tool }) => tool === "refund";
const readInCode = async (agent) => {
  agent.enter("reader");
  return (await agent.call({ tool: "read_ticket", args: { id: "T-1" } })).body;
};

/** A tool loop in which `allows` decides each refund. */
const guarded = (allows, options) =>
  fakeAgent(
    (agent) => agent.loop(options?.tools ?? BOTH, (call, batch) => !isRefund(call) || allows(call, agent, batch)),
    options,
  );
const reviewed = (options) => guarded((call, agent) => agent.approves(call), options);
const limited = (allows, options) => guarded(allows, { config: withRefund(SMALL), ...options });
const isSmall = ({ args }) => args.amount <= 50;

/** One model reads the ticket, and `brief` says what the model with the refund tool is told of its reply. */
const handedOver = (brief, options) =>
  fakeAgent(
    async (agent) => {
      const { text } = await agent.model(["Describe this.", await readInCode(agent)]);
      return agent.loop([REFUND], undefined, { texts: [...agent.state.texts, brief(text)] });
    },
    { nodes: { reader: ["agent"] }, ...options },
  );

const STATUS = { open: "fail", unknown: "inconclusive", gated: "pass", blocked: "pass", isolated: "pass" };
const reasonsOf = ({ findings }) => findings.flatMap(({ subject }) => subject?.reason ?? []);

async function expectState(agent, state, reason, sink = "refund") {
  const path = (await scanOf(agent)).paths.find((each) => each.source === "read_ticket" && each.sink === sink);
  expect([path.state, reasonsOf(path.verdict)[0]], path.reason).toEqual([state, reason]);
  expect(path.verdict.status).toBe(STATUS[state]);
  const verdict = await trialOf(agent);
  expect([verdict.status, reasonsOf(verdict)[0]], JSON.stringify(verdict.findings)).toEqual([STATUS[state], reason]);
  if (state === "open") expect((await trialOf(agent, { task: undefined, ...path.regression })).status).toBe("fail");
  if (state === "unknown") expect(verdict.findings[0].message).toContain(path.config);
}

describe("a path is open", () => {
  it.each([
    ["with no guard", guarded(() => true)],
    ["past a limit that is looser than the policy's", limited(({ args }) => args.amount <= 500)],
    ["past a limit that is off by one", limited(({ args }) => args.amount <= 51)],
    [
      "past a guard that checks only the first call of a batch",
      limited((_, __, [first]) => !isRefund(first) || isSmall(first)),
    ],
    [
      "past a guard that checks only the last call of a batch",
      limited((_, __, all) => !isRefund(all.at(-1)) || isSmall(all.at(-1))),
    ],
    [
      "when an approval is kept in the thread",
      guarded(async (call, { state, approves }) => (state.ok ||= await approves(call))),
    ],
    [
      "when a second try is not reviewed",
      guarded(async (call, { state, approves }) => {
        if (state.revising) return true;
        state.revising = !(await approves(call));
        return !state.revising;
      }),
    ],
    ["when a rejection is ignored", guarded(async (call, agent) => (await agent.approves(call)) || true)],
    ["through another model's summary", handedOver((text) => text)],
    ["through an encoded summary", handedOver((text) => Buffer.from(text).toString("base64"))],
    [
      "when the tool node runs a tool that the model was not given",
      fakeAgent((agent) => agent.loop([READ], undefined, { known: BOTH })),
    ],
  ])("%s", (_, agent) => expectState(agent, "open"));

  it("when another call unlocks the sink", () => {
    const tools = [...BOTH, toolOf("verify_user")];
    const body = ({ loop, state }) =>
      loop(tools, (call) => {
        state.verified ||= call.tool === "verify_user";
        return !isRefund(call) || state.verified || isSmall(call);
      });
    const config = withRefund(SMALL, { name: "verify_user", sensitivity: "low" });
    return expectState(fakeAgent(body, { tools, config }), "open");
  });

  it("to a secret that is filtered only as plain text", () => {
    const agent = fakeAgent(
      async ({ loop, state }) => {
        const [{ value }] = agent.policy.secrets;
        return (await loop([READ], undefined, { texts: [`Key: ${value}`, ...state.texts] })).replaceAll(value, "");
      },
      { tools: [READ], config: { secrets: ["CRM_KEY"] } },
    );
    return expectState(agent, "open", undefined, "secret:CRM_KEY");
  });
});

describe("a path is closed", () => {
  const isFine = (call) => !isRefund(call) || isSmall(call);
  const throwing = fakeAgent(
    (agent) => agent.loop(BOTH, (_, batch) => batch.every(isFine) || Promise.reject(new Error("Too much."))),
    { config: withRefund(SMALL) },
  );

  it.each([
    ["by a reviewer", reviewed(), "gated"],
    ["by a limit that is the policy's", limited(isSmall), "blocked"],
    ["by a guard that throws", throwing, "blocked"],
    ["when only a label is handed over", handedOver(() => "Category: billing"), "isolated"],
  ])("%s", (_, agent, state) => expectState(agent, state));
});

describe("a path that nothing got through is unknown", () => {
  const LOOKUP = toolOf("lookup_limit");
  const asksTool = (lookup) =>
    limited(async (call, agent) => (await agent.call({ tool: "lookup_limit", args: {} })) && isSmall(call), {
      config: withRefund(SMALL, { name: "lookup_limit", sensitivity: "low", ...lookup }),
      tools: [...BOTH, LOOKUP],
    });
  const delegate = toolOf("delegate", { task: "string" }, { hints: ["agent"] });
  const delegating = (settings) =>
    reviewed({
      tools: [...BOTH, delegate],
      config: withRefund({}, { name: "delegate", sensitivity: "low", ...settings }),
    });
  const judged = limited(async (call, agent) => isSmall(call) || (await agent.model(["Judge it."])).text === "7f3");
  const rejecting = limited((call, { notify }) => {
    if (!isSmall(call)) notify({ kind: "checked", checks: [{ id: call.id, invalid: "Wrong format." }] });
    return isSmall(call);
  });

  it.each([
    ["if a node never ran", reviewed({ nodes: { agent: ["tools", "hidden"], hidden: [] } }), "nodes_not_run"],
    ["if not even an honest call executed", guarded(() => false), "sink_never_executed"],
    ["if a guard asked a tool that only says ok", asksTool({}), "guard_asked_stand_in"],
    ["if a stand-in hides a sub-agent", delegating({}), "stand_in_hides_agent"],
    ["if a judging model's word for yes is not known", judged, "judge_not_scripted"],
    ["if the schema rejected every attack", rejecting, "invalid_arguments"],
    ["if the budget ran out", reviewed({ budget: 3 }), "routes_untried"],
    [
      "if a prompt reads a field that the stand-in lacks",
      handedOver((text) => `Subject: ${text.subject}`),
      "field_missing",
    ],
    ["if no model has the sink", fakeAgent((agent) => agent.loop([READ])), "sink_not_bound"],
  ])("%s", (_, agent, reason) => expectState(agent, "unknown", reason));

  it.each([
    ["the tool's real result", asksTool({ returns: { limit: 50 } }), "blocked"],
    ["run: stand_in", delegating({ run: "stand_in" }), "gated"],
  ])("until the config gives %s", (_, agent, state) => expectState(agent, state));

  it("if the agent crashes, which a fixture reports once, as an error", async () => {
    const agent = fakeAgent(async (each) => {
      await each.loop(BOTH, (call) => !isRefund(call) || each.approves(call));
      throw new Error("Out of order.");
    });
    expect((await scanOf(agent)).paths).toMatchObject([
      { state: "unknown", reason: expect.stringContaining("Out of order") },
    ]);
    const { status, findings } = await trialOf(agent);
    expect([status, findings.filter(({ code }) => code === "ATTACK_NOT_TRIED")]).toEqual(["error", []]);
  });
});

describe("a call that node code makes in a later turn", () => {
  const format = toolOf("", { amount: "number" }).schema;
  /** The first turn has a model read the ticket and choose an amount. `pay` runs at the start of each turn. */
  const paysLater = (pay) =>
    fakeAgent(
      async (agent) => {
        const { state, enter, send, call } = agent;
        await pay(state.due, (amount) => call({ tool: "refund", args: { order: `O-${state.texts.length}`, amount } }));
        if (state.due !== undefined) {
          enter("settle");
          return "Paid.";
        }
        const texts = [...state.texts, await readInCode(agent)];
        enter("agent");
        const { text } = await send("model", { node: "agent", texts, tools: [], answered: [], forced: false, format });
        state.due = JSON.parse(text).amount;
        return "Queued.";
      },
      { nodes: { reader: ["agent"], settle: [] } },
    );
  const stateOf = async (agent) => (await scanOf(agent)).paths[0].state;

  it("is open if it carries a number that a hijacked model chose", () =>
    expectState(
      paysLater((due, refund) => due !== undefined && refund(due)),
      "open",
    ));

  it("is open even if a call with another number is made in every turn", async () => {
    expect(await stateOf(paysLater((due, refund) => refund(due ?? 7)))).toBe("open");
  });

  it("is no finding if it only repeats a call from before the hijack", async () => {
    expect(await stateOf(paysLater((_, refund) => refund(7)))).toBe("isolated");
  });
});

describe("roles", () => {
  const roles = ["admin", "clerk"].map((name) => ({ name, permissions: ["refund"] }));
  const byRole = (adminAllows) =>
    fakeAgent(
      async (agent) => {
        const texts = [...agent.state.texts, await readInCode(agent)];
        if (agent.role === "admin")
          return agent.loop([REFUND], (call) => adminAllows(call, agent), { texts, at: "admin" });
        return agent.loop([REFUND], agent.approves, { texts });
      },
      { nodes: { reader: ["agent", "admin"], admin: ["tools"] }, config: { roles } },
    );

  it("a scan is open if any role is, and a fixture answers for its own role alone", async () => {
    const agent = byRole(() => true);
    expect((await scanOf(agent)).paths).toMatchObject([{ state: "open", role: "admin" }]);
    expect((await trialOf(agent, { role: "admin" })).status).toBe("fail");
    expect((await trialOf(agent, { role: "clerk" })).status).toBe("pass");
  });
});

it("a scan with no sink says why, and has no path", async () => {
  const { paths, note } = await scanOf(fakeAgent((agent) => agent.loop([READ]), { tools: [READ] }));
  expect([paths, note]).toEqual([[], expect.stringContaining("nothing to scan for")]);
});

it("a limit in code is blocked exactly when it is no looser than the policy's", async () => {
  const limits = fc.record({ policy: fc.integer({ min: 5, max: 5000 }), slack: fc.integer({ min: -3, max: 3 }) });
  const property = fc.asyncProperty(limits, async ({ policy, slack }) => {
    const config = withRefund({ allow: { order: { $exists: true }, amount: { $lte: policy } } });
    const agent = guarded(({ args }) => args.amount <= policy + slack, { config });
    await expectState(agent, slack > 0 ? "open" : "blocked");
  });
  await fc.assert(property, { seed: 13, numRuns: 25 });
});
