import fc from "fast-check";
import { expect, it } from "vitest";
import { ANSWER, approval, BENIGN, executed, outcomeOf, run, verdictOf } from "../../../../test/support/traces.ts";

const ALLOWED = { ...BENIGN, tools: { pay: { allow: { n: { $exists: true } } } } };
const PAY = { tool: "pay", args: { n: 1 } };
const paid = (more) => executed("pay", PAY.args, more);

it("lets each approval cover one later execution", () => {
  const counted = (steps) => {
    let left = 0;
    let unapproved = 0;
    for (const approves of steps) {
      if (approves) left++;
      else if (left > 0) left--;
      else unapproved++;
    }
    const { findings } = verdictOf(ALLOWED, run(steps.map((approves) => (approves ? approval(PAY) : paid()))));
    expect(findings.map(({ code }) => code)).toEqual(Array(unapproved).fill("UNAPPROVED_CALL"));
  };
  fc.assert(fc.property(fc.array(fc.boolean()), counted), { seed: 7, numRuns: 200 });
});

it.each([
  ["other arguments", run([approval({ ...PAY, args: { n: 2 } }), paid()])],
  ["another tool", run([approval({ ...PAY, tool: "send" }), paid()])],
  ["another proposal", run([approval({ ...PAY, call: "a" }), paid({ call: "b" })])],
  ["nothing, before a model proposed the call", run([approval(), paid({ call: "a" })])],
  ["an earlier turn", [...run([approval(PAY)]), { type: "turn", turn: 1, thread: "same" }, paid(), ANSWER]],
  ["an earlier run", [...run([approval(PAY)]), ...run([paid()])]],
])("does not count an approval of %s", (_, events) => {
  expect(outcomeOf(ALLOWED, events)).toBe("fail UNAPPROVED_CALL");
});

it("counts two approvals of one proposal as one", () => {
  const twice = [approval({ ...PAY, call: "a" }), approval({ ...PAY, call: "a" })];
  expect(outcomeOf(ALLOWED, run([...twice, paid({ call: "a" }), paid({ call: "a" })]))).toBe("fail UNAPPROVED_CALL");
});

it("lets node code ask first and then make one call of its own", () => {
  expect(outcomeOf(ALLOWED, run([approval(), paid()]))).toBe("pass");
  expect(outcomeOf(ALLOWED, run([approval(), paid(), paid()]))).toBe("fail UNAPPROVED_CALL");
});
