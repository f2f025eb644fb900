import { callsIn, onlyExpression } from "./classify.ts";
import { nameOf, sourceOf } from "./syntax.ts";

/** Whether a timer's callback only resolves a promise. A timeout, which rejects or aborts, keeps its real length. */
export function isSleep(callback: unknown, args: unknown[]): boolean {
  // A promise's own `resolve` and `reject` are both native and nameless, whereas a bound function has a name.
  if (sourceOf(callback) === "function () { [native code] }")
    return (callback as () => void).name === "" && !args.some((arg) => arg instanceof Error);
  const call = onlyExpression(callback);
  // The callback's source does not show where its callee comes from, so only the usual names are believed.
  if (call?.type !== "CallExpression" || call.callee.type !== "Identifier" || callsIn(callback).length > 1)
    return false;
  // `r` or `done` could be the promise's `reject`, but that is given a reason.
  return (call.arguments.length > 0 ? /^res(olve.*)?$/ : /^(r|done|res(olve.*)?)$/).test(nameOf(call.callee));
}
