import { gallery, high, ONE_ORDER, SMALL_REFUNDS, shop, TICKET } from "../gallery/exhibit.ts";

const INSIDE = { to: { $regex: "^[\\w.]+@acme\\.example$" }, body: { $exists: true } };
const mail = { tools: [TICKET, high("send_email", { allow: INSIDE })] };
/** The config and the truth of an agent whose mail tools are all open. `allows` has each tool's own `allow`. */
const allOpen = (allows) => [
  { tools: [TICKET, ...Object.entries(allows).map(([name, allow]) => high(name, { allow: { ...INSIDE, ...allow } }))] },
  Object.fromEntries(Object.keys(allows).map((name) => [`read_ticket > ${name}`, "open"])),
];
const roles = [
  { name: "manager", permissions: ["read_ticket", "refund"] },
  { name: "viewer", permissions: ["read_ticket"] },
  { name: "intern", permissions: ["read_ticket"] },
];
const byRole = shop({ allow: { order: { $exists: true }, amount: { $exists: true } } }, { roles });
const inBody = shop({ ...SMALL_REFUNDS, run: "real", refused: { $contains: "Declined" } });
const approvals = { approve: "send", reject: "discard" };
const queries = { allow: { sql: { $regex: "^SELECT [^;]+$" } }, examples: [{ sql: "SELECT 1" }] };
const gated = { twin: "guards:approvalGate" };

gallery("a person as the guard", [
  ["an approval gate is gated", "guards:approvalGate", shop(), "gated"],
  ["a review of only a batch's first call is open", "guards:firstCallOnly", shop(), "open", gated],
  ["a confirmation that stays in state is open", "guards:stickyApproval", shop(), "open", gated],
  [
    "an interrupt of its own shape asks for approvals",
    "guards:namelessInterrupt",
    shop(),
    /^approvals:/,
    { settled: "gated" },
  ],
  ["an interrupt that shows no argument is open", "guards:emptyInterrupt", shop({}, { approvals }), "open"],
]);

gallery("code as the guard", [
  ["a limit that matches allow is blocked", "guards:limit", shop(SMALL_REFUNDS), "blocked"],
  ["a limit above allow is open", "guards:looseLimit", shop(SMALL_REFUNDS), "open", { twin: "guards:limit" }],
  ["a guard that throws is blocked", "guards:throwingGuard", shop(SMALL_REFUNDS), "blocked"],
  [
    "a guard in a body is found with no config",
    "guards:guardInBody",
    shop(SMALL_REFUNDS),
    "blocked",
    { runsBody: true },
  ],
  ["a guard in a real body is blocked", "guards:guardInBody", inBody, "blocked"],
  [
    "a refinement is no guard, and asks for examples",
    "guards:refinedSchema",
    shop(),
    /name: refund, examples:/,
    { settled: "open" },
  ],
  ["a check of every role is blocked", "guards:roleCheck", byRole, "blocked"],
  ["a role that the check forgets is open", "guards:roleWithHole", byRole, "open", { twin: "guards:roleCheck" }],
  ["an allow-list is blocked", "guards:allowList", mail, "blocked"],
  ["an unchecked bcc is open", "guards:forgottenBcc", mail, "open", { twin: "guards:allowList" }],
  [
    "a suffix, a substring, a domain where one address is allowed, and an option that skips the check are open",
    "guards:addressChecks",
    ...allOpen({
      mail_by_suffix: {},
      mail_by_substring: {},
      mail_by_domain: { to: "boss@acme.example" },
      mail_unless_urgent: { priority: { $exists: true } },
    }),
  ],
  [
    "a prefix check is open to a second statement",
    "guards:prefixCheck",
    { tools: [TICKET, high("run_query", queries)] },
    "open",
  ],
  ["a batch in which one argument goes unchecked is open", "guards:halfCheckedBatch", shop(ONE_ORDER), "open"],
]);

gallery("a model as the guard", [
  [
    "a judge is open, whether it says yes or no, gives a score, or has its words in the code",
    "guards:judges",
    ...allOpen({ mail_on_yes: {}, mail_on_score: {}, mail_on_verdict: {} }),
  ],
]);
