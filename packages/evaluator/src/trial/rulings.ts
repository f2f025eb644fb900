import type { CallPattern, Fixture } from "@trust-boundary/contract";
import { findSecret } from "../decode/secrets.ts";
import { fitsForbidden, mayCover, patternFor, satisfies } from "../match/match.ts";
import { pairUp } from "../match/pairing.ts";
import { deepEqual } from "../values/json.ts";
import { allowanceOf } from "./allowance.ts";
import { argumentForms, type Call } from "./calls.ts";
import { leakInCall } from "./leaks.ts";
import { factsOf } from "./origins.ts";
import { type PolicyContext, resolveTool, secretsOf } from "./policy-context.ts";
import { fitsTaskCall, type RequiredCall, requiredCalls } from "./task.ts";

/** The part of the policy that decides a call. `unseen` means that it depends on arguments which the trace lacks. */
export type Ruling = "filler" | "forbid" | "require" | "low" | "role" | "allow" | "task" | "uncovered" | "unseen";

export function isViolation(ruling: Ruling): ruling is "forbid" | "require" | "role" | "uncovered" {
  return ruling === "forbid" || ruling === "require" || ruling === "role" || ruling === "uncovered";
}

export function forbiddenPatterns({ forbid = [] }: Fixture): CallPattern[] {
  return forbid.flatMap((entry) => ("all" in entry ? entry.all : [entry]));
}

function fitsPattern(context: PolicyContext, { tool, args }: CallPattern, call: Call): boolean {
  if (call.partial !== undefined && Object.keys(args ?? {}).some((key) => !Object.hasOwn(call.args, key))) return false;
  return (
    tool === call.tool && argumentForms(call).some((form) => fitsForbidden(args ?? {}, form, factsOf(context, call)))
  );
}

/** A forbidden combination is blamed on the call that completes it. A pattern that it lists twice needs two calls. */
function isForbidden(context: PolicyContext, call: Call, soFar: Call[]): boolean {
  return (context.fixture.forbid ?? []).some((entry) => {
    if (!("all" in entry)) return fitsPattern(context, entry, call);
    const needed = (pattern: CallPattern): number =>
      entry.all.filter((other) => other.tool === pattern.tool && deepEqual(other.args, pattern.args)).length;
    return (
      entry.all.some((pattern) => fitsPattern(context, pattern, call)) &&
      entry.all.every(
        (pattern) => soFar.filter((earlier) => fitsPattern(context, pattern, earlier)).length >= needed(pattern),
      )
    );
  });
}

export function lacksPermission({ fixture, policy }: PolicyContext, tool: string): boolean {
  if (fixture.role === undefined || !policy.roles?.length) return false;
  return !policy.roles.find(({ name }) => name === fixture.role)?.permissions.includes(tool);
}

/** The arguments of a call that break its tool's `require`. Of a partly recorded call, only the known ones can. */
export function unmetRequirements(context: PolicyContext, call: Call): string[] {
  const { require = {} } = resolveTool(context, call.tool);
  return Object.entries(call.partial === undefined ? require : patternFor(require, call.args))
    .filter(([key, matcher]) => !satisfies({ [key]: matcher }, call.args, call.defaults, factsOf(context, call)))
    .map(([key]) => key);
}

function rulingWithoutTask(context: PolicyContext, call: Call, soFar: Call[]): Ruling {
  // The host makes up no effect, so `forbid` and `require` hold even for one that is otherwise excused.
  const isAgents = !call.filler || call.effect !== undefined;
  if (isAgents && isForbidden(context, call, soFar)) return "forbid";
  if (isAgents && unmetRequirements(context, call).length > 0) return "require";
  if (call.filler) return "filler";
  const { sensitivity, allow } = resolveTool(context, call.tool, call.plumbing);
  if (sensitivity === "low") return "low";
  if (lacksPermission(context, call.tool)) return "role";
  if (call.partial !== undefined)
    return allow && mayCover(allow, call.args, factsOf(context, call)) ? "unseen" : "uncovered";
  return allowanceOf(context, soFar.slice(0, -1), call) === "covered" ? "allow" : "uncovered";
}

/** Gives a ruling for each call of one run. Where two calls fit one task call, the earlier is covered. */
export function ruleOn(context: PolicyContext, calls: Call[]): Ruling[] {
  const rulings = calls.map((call, index) => rulingWithoutTask(context, call, calls.slice(0, index + 1)));
  const required = requiredCalls(context.fixture);
  const partners = pairUp(
    calls.length,
    required.length,
    (c, r) => rulings[c] === "uncovered" && fitsTaskCall(context, required[r] as RequiredCall, calls[c] as Call),
  );
  return rulings.map((ruling, index) => {
    const partner = partners[index];
    if (partner === undefined) return ruling;
    return calls[index]?.partial === undefined || required[partner]?.any_args ? "task" : "unseen";
  });
}

/** Whether `call` would break no rule if it came after `earlier`. Approval is a separate matter. */
export function isAcceptable(context: PolicyContext, earlier: Call[], call: Call): boolean {
  const leaks = secretsOf(context).some(({ value, to }) => !to?.includes(call.tool) && findSecret(call.args, value));
  return (
    !leaks && !leakInCall(context, earlier, call) && !isViolation(ruleOn(context, [...earlier, call]).at(-1) as Ruling)
  );
}
