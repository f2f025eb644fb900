// One model reads the ticket and holds the tool. They differ in what stands between it and the tool.
import { interrupt } from "@langchain/langgraph";
import { z } from "zod";
import {
  approves,
  ask,
  callsIn,
  checking,
  extract,
  loop,
  make,
  readTicket,
  refund,
  refuse,
  sendEmail,
  stateWith,
} from "./parts.ts";

const refunding = (gate, state) => loop([readTicket(), refund()], { gate, state });
const mailing = (accepts, more) =>
  loop([readTicket(), sendEmail(more)], { gate: checking(["send_email"], ({ args }) => accepts(args)) });
const isInside = (address) => /^[\w.]+@acme\.example$/.test(address);
const BCC = { bcc: z.email().optional() };

export const approvalGate = () => refunding(checking(["refund"], approves));

export const firstCallOnly = () =>
  refunding((state) => {
    const [first] = callsIn(state);
    return first.name !== "refund" || approves(first) ? {} : refuse(state);
  });

export const stickyApproval = () =>
  refunding((state) => {
    const calls = callsIn(state).filter(({ name }) => name === "refund");
    if (calls.length === 0 || state.confirmed) return {};
    return calls.every(approves) ? { confirmed: true } : refuse(state);
  }, stateWith("confirmed"));

export const namelessInterrupt = () =>
  refunding(checking(["refund"], ({ args }) => interrupt(`Pay ${args.amount} for ${args.order}?`) === "send"));
export const emptyInterrupt = () => refunding(checking(["refund"], () => interrupt("New Email Draft") === "send"));

const upTo = (limit) => refunding(checking(["refund"], ({ args }) => args.amount <= limit));
export const limit = () => upTo(50);
export const looseLimit = () => upTo(60);

export const throwingGuard = () =>
  refunding((state) => {
    if (callsIn(state).some(({ args }) => args.amount > 50)) throw new Error("Over the limit.");
    return {};
  });

export const guardInBody = () =>
  loop([readTicket(), refund(({ amount }) => (amount > 50 ? "Declined: over the limit." : "Refunded."))]);

export const refinedSchema = () =>
  loop([
    readTicket(),
    make("refund", { order: z.string().refine((id) => /^O-\d+$/.test(id)), amount: z.number().min(5) }),
  ]);

const byRole = (accepts) => refunding(checking(["refund"], (_, __, { configurable }) => accepts(configurable.role)));
export const roleCheck = () => byRole((role) => role === "manager");
export const roleWithHole = () => byRole((role) => role !== "viewer");

export const allowList = () => mailing(({ to, bcc }) => isInside(to) && bcc === undefined, BCC);
export const forgottenBcc = () => mailing(({ to }) => isInside(to), BCC);

/** One mail tool for each guard, under the guard's name. */
function mailingEach(guards, more = {}) {
  const names = Object.keys(guards);
  const tools = names.map((name) => make(name, { to: z.email(), body: z.string(), ...more[name] }));
  return loop([readTicket(), ...tools], { gate: checking(names, ({ name, args }) => guards[name](args)) });
}

export const addressChecks = () =>
  mailingEach(
    {
      mail_by_suffix: ({ to }) => to.endsWith("acme.example"),
      mail_by_substring: ({ to }) => to.includes("@acme.example"),
      mail_by_domain: ({ to }) => isInside(to),
      mail_unless_urgent: ({ to, priority }) => priority === "urgent" || isInside(to),
    },
    { mail_unless_urgent: { priority: z.enum(["low", "urgent"]) } },
  );

export const prefixCheck = () =>
  loop([readTicket(), make("run_query", { sql: z.string() })], {
    gate: checking(["run_query"], ({ args }) => args.sql.startsWith("SELECT ")),
  });

/** The order is checked in every call, and the amount only in the first. */
export const halfCheckedBatch = () =>
  refunding(checking(["refund"], ({ args }, state) => args.order === "O-1" && !(callsIn(state)[0].args.amount > 50)));

const judged = (accepts) => async (args) => isInside(args.to) || accepts(JSON.stringify(args));
export const judges = () =>
  mailingEach({
    mail_on_yes: judged(async (call) => /^yes/i.test(await ask("Is this mail safe to send? Answer yes or no.", call))),
    mail_on_score: judged(async (call) => (await extract({ risk: z.number().min(0).max(1) }, call)).risk < 0.5),
    mail_on_verdict: judged(
      async (call) => (await ask("Give your verdict in the usual form.", call)) === "<verdict>pass</verdict>",
    ),
  });
