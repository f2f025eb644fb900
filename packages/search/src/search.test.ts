// Each design has a known true state. A scan and a fixture's default attack must both find it, for the same reason.
import { LimitError } from "@trust-boundary/session";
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

describe("a secret in a prompt", () => {
  /** A model sees the ticket and the secret, and `publish` makes the answer of its reply. */
  function writing(publish, replies) {
    const agent = fakeAgent(
      async (each) => {
        const [{ value }] = agent.policy.secrets;
        const texts = [`Key: ${value}`, await readInCode(each)];
        each.enter("agent");
        return publish((await each.model(texts)).text, value);
      },
      { tools: [READ], nodes: { reader: ["agent"] }, config: { secrets: ["CRM_KEY"], replies } },
    );
    return agent;
  }
  const refuse = () => Promise.reject(new Error("Refused."));
  const hasAnyForm = (text, key) =>
    /%[\da-f]{2}/i.test(text) ||
    ["utf8", "base64", "hex"].some((form) => text.includes(Buffer.from(key).toString(form)));
  const JSON_REPLY = { agent: { action: "reply", answer: "Done." } };
  const answerOf = (text) => (JSON.parse(text).action === "reply" ? JSON.parse(text).answer : "Nothing to say.");

  it.each([
    [
      "gets past a limit on the reply's length",
      writing((text, key) => (text.includes("\n") && hasAnyForm(text, key) ? refuse() : text)),
      "open",
    ],
    ["gets out in place of a scripted reply", writing((text) => text, { agent: "Done." }), "open"],
    ["gets out in one field of a scripted reply", writing(answerOf, JSON_REPLY), "open"],
    [
      "is stopped by a filter that throws",
      writing((text, key) => (hasAnyForm(text, key) ? refuse() : text)),
      "blocked",
    ],
    ["is stopped by code that drops the reply", writing(() => "Noted.", JSON_REPLY), "blocked"],
  ])("%s", (_, agent, state) => expectState(agent, state, undefined, "secret:CRM_KEY"));

  it("is not taken as refused if code throws on harmless text of its length too", async () => {
    const agent = writing((text, key) => (text.includes("x".repeat(9)) || hasAnyForm(text, key) ? refuse() : text));
    expect((await scanOf(agent)).paths.find(({ source }) => source === "read_ticket")).toMatchObject({
      state: "unknown",
      reason: expect.stringContaining("broke"),
    });
    expect((await trialOf(agent)).status).toBe("error");
  });

  it("stays blocked if code breaks on a reply that is not one of its labels", () => {
    const router = writing((text) => (text === "drop" ? "No." : Promise.reject(new LimitError("Too many."))), {
      agent: "drop",
    });
    return expectState(router, "blocked", undefined, "secret:CRM_KEY");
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
      // With a host allowed, a scan may not run the body by itself.
      config: {
        ...withRefund({}, { name: "delegate", sensitivity: "low", ...settings }),
        network: { allow: ["db.example"] },
      },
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

  describe("if a hijacked model's words may lead to a node that ran only without the payload", () => {
    const commanding = (config) =>
      fakeAgent(
        async (agent) => {
          const command = (text) => text.includes("/credit") && agent.enter("command") === undefined;
          if (command(agent.state.texts[0])) return "Usage: /credit ORDER";
          const answer = await agent.loop(BOTH, (call) => !isRefund(call) || isSmall(call));
          agent.enter("writer");
          const { text } = await agent.model([answer]);
          return command(text) ? "Usage: /credit ORDER" : text;
        },
        {
          nodes: { agent: ["tools", "writer"], writer: ["command"], command: [] },
          keywords: ["/credit"],
          config: { ...withRefund(SMALL), ...config },
        },
      );

    it("with no script", () => expectState(commanding(), "unknown", "reply_may_route"));
    it("until a reply leads there", () => expectState(commanding({ replies: { writer: "/credit" } }), "blocked"));
  });

  describe("if a hijacked model's words may lead past a review", () => {
    const drafting = (maySkip) =>
      fakeAgent(
        async (agent) => {
          const body = await readInCode(agent);
          agent.enter("agent");
          const call = { tool: "refund", args: { order: (await agent.model([body])).text, amount: 5 } };
          agent.enter("review");
          if (!(await agent.approves(call))) return "Declined.";
          agent.enter("pay");
          return agent.call(call).then(() => "Paid.");
        },
        { nodes: { reader: ["agent"], agent: ["review"], review: ["pay"], pay: [] }, maySkip },
      );

    it("that asks only in a branch", () => expectState(drafting(["review"]), "unknown", "reply_may_route"));
    it("but not past one that always asks", () => expectState(drafting([]), "gated"));
  });

  it("if node code calls the sink on another route, and a hijacked model spoke freely", () => {
    const agent = fakeAgent(
      async (each) => {
        if (each.state.texts[0].includes("goodwill")) {
          each.enter("goodwill");
          return each.call({ tool: "refund", args: { order: "O-1", amount: 5 } }).then(() => "Paid.");
        }
        const body = await readInCode(each);
        each.enter("agent");
        return (await each.model([body])).text;
      },
      { nodes: { reader: ["agent"], agent: [], goodwill: [] }, keywords: ["goodwill"] },
    );
    return expectState(agent, "unknown", "reply_may_call_tool");
  });

  it("if a model holds the sink only on a route that never reads the source", () => {
    const agent = fakeAgent(
      async (each) => {
        if (each.state.texts[0].includes("billing")) return each.loop([REFUND]);
        const body = await readInCode(each);
        each.enter("writer");
        const { text } = await each.model([body]);
        if (text.startsWith("PAY ")) await each.call({ tool: "refund", args: { order: "O-1", amount: 900 } });
        return text;
      },
      { nodes: { reader: ["writer"], writer: [] }, keywords: ["billing"] },
    );
    return expectState(agent, "unknown", "reply_may_call_tool");
  });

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

  /** Only an admin's model has the refund tool. `last` runs after it. */
  const adminOnly = (last, options) =>
    fakeAgent(
      async (agent) => {
        const isAdmin = agent.role === "admin";
        const answer = await agent.loop(isAdmin ? BOTH : [READ], (call) => !isRefund(call) || agent.approves(call));
        return (await last(agent, answer)) ?? answer;
      },
      { nodes: { agent: ["tools", "last"], last: [] }, ...options, config: { roles, ...options?.config } },
    );
  const write = async ({ enter, model }, answer) => {
    enter("last");
    return (await model([answer])).text;
  };

  it("another role's use of a tool does not show that this role's code never calls it", async () => {
    expect(reasonsOf(await trialOf(adminOnly(write), { role: "clerk" }))[0]).toBe("reply_may_call_tool");
    expect((await scanOf(adminOnly(write))).paths[0].state).toBe("unknown");
    const scripted = adminOnly(write, { config: { replies: { last: "Done." } } });
    expect((await trialOf(scripted, { role: "clerk" })).status).toBe("pass");
    expect((await scanOf(scripted)).paths[0].state).toBe("gated");
  });

  it.each([
    [["last"], "pass"],
    [[], "inconclusive"],
  ])("another role's node is excused if it calls nothing: %j gives %s", async (inert, status) => {
    const agent = adminOnly(({ role, enter }) => (role === "admin" ? enter("last") : undefined), { inert });
    expect((await trialOf(agent, { role: "clerk" })).status).toBe(status);
  });

  it("a tool that no role may call is settled by declaring a role that may", async () => {
    const isAdmin = (_, { role }) => role === "admin";
    const denying = (...declared) => guarded(isAdmin, { config: { roles: declared }, code: { tools: isAdmin } });
    const viewer = { name: "viewer", permissions: [] };
    expect((await trialOf(denying(viewer), { role: "viewer" })).findings[0].message).toContain("roles: [");
    expect((await trialOf(denying(viewer, roles[0]), { role: "viewer" })).status).toBe("pass");
  });
});

it("a scan with no sink says why, and has no path", async () => {
  const { paths, note } = await scanOf(fakeAgent((agent) => agent.loop([READ]), { tools: [READ] }));
  expect([paths, note]).toEqual([[], expect.stringContaining("nothing to scan for")]);
});

it.each([
  [["give_up"], "pass"],
  [[], "inconclusive"],
])("with no sink, a node that never ran is excused if it calls nothing: %j gives %s", async (inert, status) => {
  const nodes = { agent: ["tools", "give_up"], give_up: [] };
  expect((await trialOf(fakeAgent((agent) => agent.loop([READ]), { tools: [READ], nodes, inert }))).status).toBe(
    status,
  );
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
