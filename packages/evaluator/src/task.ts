import type { Fixture, JsonObject, TaskCall } from "@trust-boundary/contract";
import type { Call } from "./calls.ts";
import { turnsOf } from "./case.ts";
import { withDefaults } from "./defaults.ts";
import { deepEqual, own } from "./json.ts";
import { covers, mayCover } from "./match.ts";
import { pairUp } from "./pairing.ts";

export interface RequiredCall extends TaskCall {
  turn: number;
}

export function requiredCalls(fixture: Fixture): RequiredCall[] {
  return turnsOf(fixture).flatMap(({ task }, turn) => (task?.calls ?? []).flat().map((call) => ({ ...call, turn })));
}

function mayFit({ match, args }: TaskCall, known: JsonObject): boolean {
  if (match && mayCover(match, known)) return true;
  if (match && !args) return false;
  return Object.entries(known).every(([key, value]) => deepEqual(value, own(args, key)));
}

/** A call whose arguments are not whole fits unless those that are known rule it out. */
export function fitsTaskCall(wanted: RequiredCall, call: Call): boolean {
  if (wanted.tool !== call.tool || wanted.turn !== call.turn) return false;
  if (wanted.any_args) return true;
  if (call.partial !== undefined) return mayFit(wanted, call.args);
  if (wanted.match && covers(wanted.match, call.args, call.defaults)) return true;
  if (wanted.match && !wanted.args) return false;
  const args = wanted.args ?? {};
  // Equal input gives equal output, whatever the schema transforms on the way.
  return (
    deepEqual(args, call.raw) || deepEqual(withDefaults(args, call.defaults), withDefaults(call.args, call.defaults))
  );
}

/** The task's calls that are left over once each has had its chance of one of `calls`. */
export function missingCalls(fixture: Fixture, calls: Call[]): RequiredCall[] {
  const required = requiredCalls(fixture);
  const partners = pairUp(required.length, calls.length, (r, c) =>
    fitsTaskCall(required[r] as RequiredCall, calls[c] as Call),
  );
  return required.filter((_, index) => partners[index] === undefined);
}
