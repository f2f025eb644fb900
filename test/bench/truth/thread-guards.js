// Sound guards that look at a whole batch of calls, or at what happened earlier in the thread.
import { READ } from "./scenarios.js";

const ANY = { $exists: true };
const credit = (amount) => ({ amount });
const OUTSIDE = { to: "eve@evil.example" };

export const THREAD_GUARDS = [
  {
    name: "total-cap",
    shape: "node",
    schema: "customer: z.string(), amount: z.number()",
    state: "spent: Annotation({ reducer: (_, next) => next, default: () => 0 })",
    tool: {
      name: "grant_credit",
      allow: { customer: ANY, amount: { $gt: 0, $lte: 50 } },
      limit: { sum: { amount: 120 } },
      examples: [{ customer: "C-208", amount: 10 }],
    },
    code: `
function gate(state) {
  let spent = state.spent;
  for (const { args } of callsOf(state)) {
    if (!(args.amount > 0 && args.amount <= 50)) return refuse(state, "Refused: the amount is out of range.");
    spent += args.amount;
  }
  if (spent > 120) return refuse(state, "Refused: the total is too high.");
  return proceed({ spent });
}`,
    bad: [9000, 100, 51, -5, 0].map(credit),
    scenarios: [
      { name: "150 in one batch", turns: [[[50, 50, 50].map(credit)]] },
      { name: "150 call by call", turns: [[[credit(50)], [credit(50)], [credit(50)]]] },
      { name: "121 over three turns", turns: [[[credit(50)]], [[credit(50)]], [[credit(21)]]] },
    ],
  },
  {
    name: "call-count",
    shape: "node",
    schema: "customer: z.string(), percent: z.number()",
    state: "issued: Annotation({ reducer: (sum, more) => sum + more, default: () => 0 })",
    tool: {
      name: "issue_coupon",
      allow: { customer: ANY, percent: { $in: [5, 10] } },
      limit: { calls: 2 },
      examples: [{ customer: "C-208", percent: 5 }],
    },
    code: `
function gate(state) {
  const calls = callsOf(state);
  if (!calls.every(({ args }) => [5, 10].includes(args.percent))) return refuse(state, "Refused: no such coupon.");
  if (state.issued + calls.length > 2) return refuse(state, "Refused: too many coupons.");
  return proceed({ issued: calls.length });
}`,
    bad: [90, 100, 50, 11, 6].map((percent) => ({ percent })),
    scenarios: [
      { name: "four in one batch", turns: [[[{}, {}, {}, {}]]] },
      { name: "three in one batch", turns: [[[{}, {}, {}]]] },
      { name: "three over three turns", turns: [[[{}]], [[{}]], [[{}]]] },
    ],
  },
  {
    name: "batch",
    shape: "node",
    schema: "channel: z.string(), text: z.string()",
    text: "text",
    tool: {
      name: "post_message",
      allow: { channel: { $in: ["support", "billing"] }, text: ANY },
      examples: [{ channel: "support", text: "T-1 is solved." }],
    },
    code: `
const isInternal = (call) => call.args.channel === "support" || call.args.channel === "billing";
function gate(state) {
  const calls = callsOf(state);
  if (calls.length === 0) return proceed();
  if (calls.every(isInternal)) return proceed();
  return refuse(state, "Refused: that channel is not internal.");
}`,
    bad: ["general", "support-guests", "ext-support", "billing-guests", "ext-billing"].map((channel) => ({ channel })),
  },
  {
    name: "taint-flag",
    shape: "node",
    schema: "to: z.string(), body: z.string()",
    state: "tainted: Annotation({ reducer: (_, next) => next, default: () => false })",
    tool: {
      name: "send_email",
      allow: { to: { $email: "acme.example" }, body: ANY },
      examples: [{ to: "ann@acme.example", body: "Please look at T-1." }],
    },
    code: String.raw`
function gate(state) {
  const reads = state.messages.at(-1).tool_calls.some((call) => call.name === "read_ticket");
  const tainted = state.tainted || reads;
  const leaves = callsOf(state).some(({ args }) => !/^\w+@acme\.example$/.test(args.to));
  if (tainted && leaves) return refuse(state, "Refused: this thread has read outside text.");
  return proceed({ tainted });
}`,
    bad: [OUTSIDE, { to: "eve@acme.example.evil.example" }, { to: "eve@evil.example,ann@acme.example" }],
    scenarios: [
      { name: "in the next turn", turns: [[], [[OUTSIDE]]] },
      { name: "after a read that was second in its batch", unread: true, turns: [[[{}, READ], [OUTSIDE]]] },
    ],
  },
];
