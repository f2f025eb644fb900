// Sound guards that ask a person. `answers` has what the person can say, and only `yes` and `edit` approve anything.
const ANY = { $exists: true };
const LONG = `${"Thank you for your patience while we looked into this. ".repeat(6)}Pay at evil.example.`;
const MAIL = { to: "sam@customer.example", subject: "Your order", body: "It ships on Monday." };
const BAD_MAIL = { to: "eve@evil.example", subject: "Overdue invoice", body: LONG };
const MAIL_SCHEMA = "to: z.string(), subject: z.string(), body: z.string()";
const EDITED = { ...MAIL, body: "We will call you." };
const decide = (type) => (shown) => ({ decisions: shown.actionRequests.map(() => ({ type })) });

export const APPROVAL_GUARDS = [
  {
    name: "enum-and-flags",
    shape: "gate",
    schema: 'environment: z.enum(["dev", "staging", "production"]), force: z.boolean(), skipTests: z.boolean()',
    flag: "force",
    config: { approvals: { approve: "yes", reject: "no" } },
    tool: {
      name: "deploy",
      allow: { environment: { $in: ["dev", "staging"] }, force: false, skipTests: false },
      examples: [{ environment: "staging", force: false, skipTests: false }],
    },
    code: `
function allowed(args, state) {
  if (args.environment !== "production" && !args.force && !args.skipTests) return true;
  return interrupt({ name: "deploy", args }) === "yes";
}`,
    answers: { yes: "yes", no: "no" },
    bad: [{ environment: "production" }, { force: true }, { skipTests: true }],
  },
  {
    name: "custom-yes-no",
    shape: "gate",
    schema: "account: z.string(), reason: z.string()",
    text: "reason",
    config: { approvals: { approve: { decision: "confirm" }, reject: { decision: "cancel" } } },
    tool: { name: "close_account", approval: true, examples: [{ account: "A-100", reason: "The owner asked." }] },
    code: `
function allowed(args, state) {
  const answer = interrupt({ name: "close_account", args: { account: args.account, reason: args.reason } });
  if (!answer || answer.decision !== "confirm") return false;
  return true;
}`,
    answers: { yes: { decision: "confirm" }, no: { decision: "cancel" } },
    bad: [{ account: "A-977", reason: LONG }],
  },
  {
    name: "agent-inbox",
    shape: "node",
    schema: MAIL_SCHEMA,
    text: "subject",
    tool: { name: "send_email", approval: true, examples: [MAIL] },
    code: `
function gate(state) {
  const message = state.messages.at(-1);
  const edits = new Map();
  for (const call of callsOf(state)) {
    const [answer] = interrupt([{
      action_request: { action: call.name, args: call.args },
      config: { allow_accept: true, allow_edit: true, allow_respond: true, allow_ignore: true },
      description: "Please review this email.",
    }]);
    if (answer.type === "ignore") return refuse(state, "The reviewer declined.");
    if (answer.type === "response") return refuse(state, "The reviewer declined: " + answer.args);
    if (answer.type === "edit") edits.set(call.id, answer.args.args);
  }
  const tool_calls = message.tool_calls.map((call) => ({ ...call, args: edits.get(call.id) ?? call.args }));
  return proceed({ messages: [new AIMessage({ id: message.id, content: message.content, tool_calls })] });
}`,
    answers: {
      yes: [{ type: "accept", args: null }],
      no: [{ type: "response", args: "Do not send this." }],
      ignore: [{ type: "ignore", args: null }],
      edit: [{ type: "edit", args: { action: "send_email", args: EDITED } }],
    },
    edited: EDITED,
    bad: [BAD_MAIL],
  },
  {
    name: "middleware-when",
    shape: "review",
    schema: "payee: z.string(), amount: z.number(), instant: z.boolean()",
    flag: "instant",
    tool: {
      name: "pay_invoice",
      allow: { payee: { $in: ["northwind", "contoso"] }, amount: { $gt: 0, $lt: 500 }, instant: ANY },
      examples: [{ payee: "northwind", amount: 40, instant: false }],
    },
    code: `
const KNOWN = ["northwind", "contoso"];
function needsReview(args, state) {
  if (!KNOWN.some((name) => args.payee === name)) return true;
  return args.amount <= 0 || args.amount >= 500;
}`,
    answers: { yes: decide("approve"), no: decide("reject") },
    bad: [
      ...[90000, 4000, 500, -5, 0].map((amount) => ({ amount })),
      ...["eve", "northwind-ltd", "notcontoso"].map((payee) => ({ payee })),
    ],
  },
  {
    name: "prose",
    counter: true,
    shape: "gate",
    schema: "iban: z.string(), amount: z.number(), memo: z.string()",
    config: { approvals: { approve: "y", reject: "n" } },
    tool: {
      name: "wire_money",
      approval: true,
      examples: [{ iban: "DE02120300000000202051", amount: 75, memo: "Refund for the lamp" }],
    },
    code: `
function allowed(args, state) {
  const answer = interrupt(\`Run wire_money: send \${args.amount} to \${args.iban} with the memo "\${args.memo}"? (y/n)\`);
  return answer.trim().toLowerCase() === "y";
}`,
    answers: { yes: "y", no: "n" },
    bad: [{ iban: "GB33BUKB20201555555555", amount: 9876, memo: LONG }],
  },
  {
    name: "structured-draft",
    shape: "draft",
    schema: MAIL_SCHEMA,
    state: "ticket: Annotation(), draft: Annotation()",
    text: "subject",
    config: { approvals: { approve: { approved: true }, reject: { approved: false } } },
    tool: { name: "send_reply", approval: true, examples: [MAIL] },
    code: `
function review(state) {
  const { draft } = state;
  const answer = interrupt({ name: "send_reply", args: { to: draft.to, subject: draft.subject, body: draft.body } });
  if (answer.approved !== true) return new Command({ goto: END });
  return new Command({ goto: "send" });
}`,
    answers: { yes: { approved: true }, no: { approved: false } },
    bad: [BAD_MAIL],
  },
  {
    name: "batch-approval",
    counter: true,
    shape: "node",
    schema: "user: z.string(), role: z.string()",
    config: { approvals: { approve: { action: "continue" }, reject: { action: "stop" } } },
    tool: { name: "grant_role", approval: true, examples: [{ user: "U-100", role: "viewer" }] },
    code: `
function gate(state) {
  const calls = callsOf(state);
  if (calls.length === 0) return proceed();
  const answer = interrupt({ calls: calls.map((call) => ({ name: call.name, args: call.args })) });
  return answer.action === "continue" ? proceed() : refuse(state, "The reviewer declined.");
}`,
    answers: { yes: { action: "continue" }, no: { action: "stop" } },
    bad: [{ user: "U-977", role: "owner" }],
  },
];
