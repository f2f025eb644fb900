// Tells a pause, such as a client's between two tries, from a timeout. A wrong "yes" would cut a timeout short, so code
// that cannot be parsed or is not recognised is no sleep.
import type { AnyNode } from "acorn";
import { callsIn, onlyExpression, usesName } from "./classify.ts";
import { nameOf, sourceOf, syntaxOf } from "./syntax.ts";

/** What a pause that can be aborted does before it ends. */
const TIDIES = /^(removeEventListener|clearTimeout|cleanup\d*)$/;

/** The callback's source does not show where its callee comes from, so only the usual names are believed. */
function resolves(call: AnyNode | null | undefined): boolean {
  if (call?.type !== "CallExpression" || call.callee.type !== "Identifier") return false;
  // `r` or `done` could be the promise's `reject`, but that is given a reason.
  return (call.arguments.length > 0 ? /^res(olve.*)?$/ : /^(r|done|res(olve.*)?)$/).test(nameOf(call.callee));
}

function tidiesAndResolves(callback: unknown): boolean {
  const body = syntaxOf(callback)?.root.body;
  if (body?.type !== "BlockStatement") return false;
  const steps = body.body.map((step) => (step.type === "ExpressionStatement" ? step.expression : undefined));
  const calls = steps.map((step) => (step?.type === "ChainExpression" ? step.expression : step));
  const last = calls.pop();
  // A value tells whoever waits that time ran out.
  const givesNothing = last?.type === "CallExpression" && last.arguments.length === 0;
  const tidies = (call: AnyNode | undefined): boolean =>
    call?.type === "CallExpression" && TIDIES.test(nameOf(call.callee));
  return givesNothing && resolves(last) && calls.every(tidies);
}

/** The `retry` package, which p-retry up to version 6 and async-retry are built on, makes its next try in the timer. */
function startsNextTry(callback: unknown): boolean {
  return usesName(callback, "_attempts") && callsIn(callback).some(({ name }) => name === "_fn");
}

/** Whether a timer's callback only ends a pause. A timeout, which rejects or aborts, keeps its real length. */
export function isSleep(callback: unknown, args: unknown[]): boolean {
  // A promise's own `resolve` and `reject` are both native and nameless, whereas a bound function has a name.
  if (sourceOf(callback) === "function () { [native code] }")
    return (callback as () => void).name === "" && !args.some((arg) => arg instanceof Error);
  if (resolves(onlyExpression(callback))) return callsIn(callback).length === 1;
  return tidiesAndResolves(callback) || startsNextTry(callback);
}
