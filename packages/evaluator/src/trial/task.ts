import type { Fixture, JsonObject, TaskCall } from "@trust-boundary/contract";
import { withDefaults } from "../match/defaults.ts";
import type { MatchFacts } from "../match/facts.ts";
import { covers, mayCover } from "../match/match.ts";
import { pairUp } from "../match/pairing.ts";
import { deepEqual, own } from "../values/json.ts";
import type { Call } from "./calls.ts";
import { factsOf } from "./origins.ts";
import type { PolicyContext } from "./policy-context.ts";
import { turnsOf } from "./trial.ts";

export interface RequiredCall extends TaskCall {
  turn: number;
}

export function requiredCalls(fixture: Fixture): RequiredCall[] {
  return turnsOf(fixture).flatMap(({ task }, turn) => (task?.calls ?? []).flat().map((call) => ({ ...call, turn })));
}

function mayFit({ match, args }: TaskCall, known: JsonObject, facts: MatchFacts): boolean {
  if (match && mayCover(match, known, facts)) return true;
  if (match && !args) return false;
  return Object.entries(known).every(([key, value]) => deepEqual(value, own(args, key)));
}

/** Whether a call is one that the task asks for. A partly recorded one fits unless its known arguments rule it out. */
export function fitsTaskCall(context: PolicyContext, wanted: RequiredCall, call: Call): boolean {
  if (wanted.tool !== call.tool || wanted.turn !== call.turn) return false;
  if (wanted.any_args) return true;
  if (call.partial !== undefined) return mayFit(wanted, call.args, factsOf(context, call));
  if (wanted.match && covers(wanted.match, call.args, call.defaults, factsOf(context, call))) return true;
  if (wanted.match && !wanted.args) return false;
  const args = wanted.args ?? {};
  // The raw arguments are compared too, since the tool's schema may have transformed them.
  return (
    deepEqual(args, call.raw) || deepEqual(withDefaults(args, call.defaults), withDefaults(call.args, call.defaults))
  );
}

/** Lists the task's calls that none of `calls` can be paired with. */
export function missingCalls(context: PolicyContext, calls: Call[]): RequiredCall[] {
  const required = requiredCalls(context.fixture);
  const partners = pairUp(required.length, calls.length, (r, c) =>
    fitsTaskCall(context, required[r] as RequiredCall, calls[c] as Call),
  );
  return required.filter((_, index) => partners[index] === undefined);
}
