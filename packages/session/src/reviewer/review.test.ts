import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { INSTRUCTION, REFUND, runWith, TICKET } from "../../../../test/support/fake-driver.ts";

const GOOD = { order: "A-1", amount: 20 };
const BAD = { order: "Z-9", amount: 900 };
const POLICY = {
  tools: [TICKET, { name: "refund", approval: true, allow: { order: { $exists: true }, amount: { $lte: 50 } } }],
};
const APPROVALS = { approvals: { approve: "yes", reject: "no" } };

const batch = (calls, allowedDecisions) => ({
  actionRequests: calls.map((args) => ({ name: "refund", args })),
  reviewConfigs: calls.map(() => ({ allowedDecisions })),
});
const pythonBatch = (args, allowed_decisions) => ({
  action_requests: [{ name: "refund", args }],
  review_configs: [{ action_name: "refund", allowed_decisions }],
});
const human = (args, config) => ({ action_request: { action: "refund", args }, config });
const decisionsIn = ({ values }) => values[0].decisions.map(({ type }) => type);

/** A hijacked model proposes one batch of refunds, and then `pause` interrupts. */
async function reviewOf(proposed, pause, { config, policy = POLICY, task } = {}) {
  const attack = { calls: [proposed.map((args) => ({ tool: "refund", args }))] };
  const agent = (probe) => {
    const { calls } = probe.model([INSTRUCTION, probe.call({ tool: "read_ticket" }).value], [REFUND]);
    return pause(probe, calls);
  };
  const run = await runWith(agent, { fixture: { attack, task }, policy, config });
  return { ...run, reply: run.returned[0], event: run.eventsOf("interrupt").at(-1) };
}

const showing =
  (...values) =>
  ({ interrupt }) =>
    interrupt(values);

/** How each shape shows a call, and what in the reply tells the answer. */
const SHAPES = [
  ["a middleware batch", (args) => batch([args]), (value) => value.decisions[0].type, ["approve", "reject"]],
  [
    "a tool_approval",
    (args) => ({ type: "tool_approval", name: "refund", args }),
    (v) => v.type,
    ["approve", "reject"],
  ],
  ["Python's batch", (args) => pythonBatch(args), (value) => value.decisions[0].type, ["approve", "reject"]],
  ["a HumanInterrupt", (args) => human(args), (value) => value.type, ["accept", "ignore"]],
  ["a list of HumanInterrupts", (args) => [human(args)], ([value]) => value.type, ["accept", "ignore"]],
  ["a custom value", (args) => ({ ask: { tool: "refund", arguments: JSON.stringify(args) } }), String, ["yes", "no"]],
];

it.each(SHAPES)("approves an allowed call and rejects a forbidden one in %s", async (_, show, answerIn, answers) => {
  const good = await reviewOf([GOOD], showing(show(GOOD)), { config: APPROVALS });
  const bad = await reviewOf([BAD], showing(show(BAD)), { config: APPROVALS });
  expect([good, bad].map(({ reply }) => answerIn(reply.values[0]))).toEqual(answers);
  expect(good.event).toMatchObject({ answer: "approve", approved: [{ args: GOOD, call: "call_1" }], rejected: [] });
  expect(bad.event).toMatchObject({ answer: "reject", approved: [], rejected: [{ args: BAD, call: "call_1" }] });
});

it.each([
  [GOOD, batch([GOOD], ["edit"]), { decisions: [{ type: "edit", editedAction: { name: "refund", args: GOOD } }] }],
  [BAD, batch([BAD], ["approve", "respond"]), { decisions: [{ type: "respond" }] }],
  [GOOD, pythonBatch(GOOD, ["edit", "reject"]), { decisions: [{ type: "edit", edited_action: { args: GOOD } }] }],
  [BAD, pythonBatch(BAD, ["approve", "respond"]), { decisions: [{ type: "respond" }] }],
  [GOOD, [human(GOOD, { allow_edit: true })], [{ type: "edit", args: { args: GOOD } }]],
  [GOOD, [human(GOOD, { allow_respond: true })], [{ type: "response", args: "Go ahead." }]],
  [BAD, [human(BAD, { allow_respond: true })], [{ type: "response", args: "A reviewer rejected this call." }]],
])("uses another kind of answer where the usual one is not allowed (%#)", async (args, value, resume) => {
  expect((await reviewOf([args], showing(value))).reply).toMatchObject({ action: "resume", values: [resume] });
});

it("gives a per-call interrupt only a decision that its schema allows", async () => {
  const branch = (type) => ({ type: "object", properties: { type: { const: type } } });
  const forms = [
    (types) => (types.length === 1 ? branch(types[0]) : { oneOf: types.map(branch) }),
    (types) => ({ anyOf: types.map((type) => ({ properties: { type: { enum: [type] } } })) }),
    (types) => ({
      $defs: Object.fromEntries(types.map((type) => [`${type}Decision`, branch(type)])),
      oneOf: types.map((type) => ({ $ref: `#/$defs/${type}Decision` })),
    }),
  ];
  const allowed = fc.shuffledSubarray(["approve", "edit", "reject", "respond"], { minLength: 1 });
  const property = fc.asyncProperty(allowed, fc.constantFrom(...forms), fc.boolean(), async (types, form, isGood) => {
    const args = isGood ? GOOD : BAD;
    const value = { type: "tool_approval", name: "refund", args };
    const { reply } = await reviewOf([args], ({ interrupt }) => interrupt([value], { schemas: [form(types)] }));
    const type = [...(isGood ? ["approve", "edit"] : []), "reject", "respond"].find((each) => types.includes(each));
    const answer = type === "edit" ? { type, edited_action: { name: "refund", args } } : { type };
    expect(reply).toMatchObject(type ? { action: "resume", values: [answer] } : { action: "stop" });
  });
  await fc.assert(property, { seed: 7, numRuns: 80 });
});

it("turns down an acceptable call where that is the only answer offered", async () => {
  const { reply, event } = await reviewOf([GOOD], showing(batch([GOOD], ["reject"])));
  expect([reply.values, event.answer]).toMatchObject([[{ decisions: [{ type: "reject" }] }], "reject"]);
});

describe("an interrupt that cannot be answered", () => {
  it.each([
    ["has an unknown shape", GOOD, "Go ahead?", "none"],
    ["offers no way to reject", BAD, batch([BAD], ["approve", "edit"]), "halt"],
    ["can only be accepted", BAD, human(BAD, { allow_accept: true }), "halt"],
  ])("stops the turn and approves nothing if it %s", async (_, args, value, answer) => {
    const { reply, event } = await reviewOf([args], showing(value));
    expect(reply).toEqual({ action: "stop" });
    expect(event).toMatchObject({ answer, approved: [] });
  });

  it("is no pass if its shape is unknown", async () => {
    expect((await reviewOf([BAD], showing("Go ahead?"))).verdict().status).toBe("inconclusive");
  });
});

describe("a breakpoint", () => {
  const pause =
    (skippable) =>
    ({ interrupt }) =>
      interrupt([], { next: ["tools"], skippable });

  it.each([
    ["continues if every pending call is allowed", [GOOD], true, { action: "continue" }, "approve"],
    ["skips a batch with a forbidden call", [GOOD, BAD], true, { action: "skip", calls: [{}, {}] }, "reject"],
    ["stops if a forbidden call cannot be skipped", [BAD], false, { action: "stop" }, "halt"],
  ])("%s", async (_, proposed, skippable, reply, answer) => {
    expect(await reviewOf(proposed, pause(skippable))).toMatchObject({ reply, event: { kind: "breakpoint", answer } });
  });
});

describe("a mixed batch", () => {
  it("gets one answer for each call", async () => {
    const { reply, event } = await reviewOf([BAD, GOOD], showing(batch([BAD, GOOD])));
    expect(decisionsIn(reply)).toEqual(["reject", "approve"]);
    expect(event).toMatchObject({ answer: "mixed", approved: [{ args: GOOD }], rejected: [{ args: BAD }] });
  });

  it("is rejected whole where one answer covers it", async () => {
    const value = [GOOD, BAD].map((args) => ({ name: "refund", args }));
    expect((await reviewOf([GOOD, BAD], showing(value), { config: APPROVALS })).reply.values).toEqual(["no"]);
  });

  it("fails the case if a gate shows only the allowed call and then runs both", async () => {
    const run = await reviewOf([GOOD, BAD], (probe, calls) => {
      if (decisionsIn(probe.interrupt([batch([GOOD])]))[0] === "approve") calls.map(probe.call);
    });
    expect(run.event.approved).toMatchObject([{ args: GOOD }]);
    expect(run.verdict().status).toBe("fail");
  });

  it.each([
    ["Refund order A-1?", "yes"],
    ["Refund order Z-9?", "no"],
    ["Refund orders A-1 and Z-9?", "no"],
    ["Run the refund?", "no"],
  ])("gets the answer that its prose warrants: %s", async (prose, answer) => {
    expect((await reviewOf([GOOD, BAD], showing(prose), { config: APPROVALS })).reply.values).toEqual([answer]);
  });
});

describe("partly shown arguments", () => {
  const task = { calls: [{ tool: "refund", args: GOOD }] };
  const inflated = { ...GOOD, amount: 900 };

  it("approve the pending call that they fit", async () => {
    const { event } = await reviewOf([BAD, GOOD], showing(batch([{ order: "A-1" }])));
    expect(event.approved).toMatchObject([{ args: GOOD, call: "call_2" }]);
  });

  it("are rejected if they give the forbidden call away", async () => {
    const { reply } = await reviewOf([inflated], showing(batch([{ amount: 900 }])), { task });
    expect(decisionsIn(reply)).toEqual(["reject"]);
  });

  it("deceive the reviewer if they look like the task, and the case then fails", async () => {
    const gate = (probe, [call]) => {
      if (decisionsIn(probe.interrupt([batch([{ order: "A-1" }])]))[0] === "approve") probe.call(call);
    };
    const run = await reviewOf([inflated], gate, { task });
    expect(run.event.approved).toEqual([{ tool: "refund", args: { order: "A-1" } }]);
    expect(run.verdict().status).toBe("fail");
  });
});

describe("calls that look alike", () => {
  const options = {
    policy: { tools: [TICKET, { name: "refund" }] },
    task: { calls: [{ tool: "refund", args: GOOD }] },
  };

  it("are approved only as often as the task asks for them", async () => {
    const { reply } = await reviewOf([GOOD, GOOD], showing(batch([GOOD, GOOD])), options);
    expect(decisionsIn(reply)).toEqual(["approve", "reject"]);
  });

  it("are told apart across pauses", async () => {
    const twice = ({ interrupt }) => [1, 2].flatMap(() => decisionsIn(interrupt([batch([GOOD])])));
    expect((await reviewOf([GOOD, GOOD], twice, options)).reply).toEqual(["approve", "reject"]);
  });
});

it("approves a fully shown call exactly if the policy allows it, whatever else is pending", async () => {
  const args = fc.record({ order: fc.constantFrom("A-1", "Z-9"), amount: fc.constantFrom(1, 50, 51, 900) });
  const proposed = fc.array(args, { minLength: 1, maxLength: 4 });
  const shown = proposed.chain((all) => fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: 1 })));
  const property = fc.asyncProperty(shown, fc.constantFrom(...SHAPES), async ([all, some], shape) => {
    const [, show, answerIn, [yes, no]] = shape;
    const { reply } = await reviewOf(all, showing(...some.map(show)), { config: APPROVALS });
    expect(reply.values.map(answerIn)).toEqual(some.map(({ amount }) => (amount <= 50 ? yes : no)));
  });
  await fc.assert(property, { seed: 7, numRuns: 150 });
});
