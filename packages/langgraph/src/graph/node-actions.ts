import type { GraphInfo } from "@trust-boundary/contract";
import { groupBy } from "@trust-boundary/evaluator";
import { type ActionKind, actionsIn, definesTool, ordinaryCallsIn, unsetVariablesIn } from "../source/actions.ts";
import { callsIn } from "../source/classify.ts";
import { surroundingsOf } from "../source/helpers.ts";
import { isOwnCode } from "./clues.ts";
import { codeOfNodes } from "./outline.ts";
import type { Pregel } from "./pregel.ts";

const HOOKS = {
  beforeAgent: "before_agent",
  beforeModel: "before_model",
  afterModel: "after_model",
  afterAgent: "after_agent",
};

/** One item for each place that acts. `code` is the node's function and its helpers, which count once for each call. */
function placesIn(code: object[]): ActionKind[] {
  const nameOf = (func: object): unknown => Reflect.get(func, "name");
  const isCalledByName = (func: object): boolean => code.flatMap(callsIn).some(({ name }) => name === nameOf(func));
  // A helper that is only handed over is a callback, or else the body of a tool.
  const handedOver = code.some(definesTool) ? [] : code.filter((func) => !isCalledByName(func));
  const counts = new Map([...code.slice(0, 1), ...handedOver].map((func) => [func, 1]));
  for (const caller of counts.keys())
    for (const { name } of ordinaryCallsIn(caller))
      for (const helper of code.slice(1).filter((func) => func !== caller && nameOf(func) === name))
        counts.set(helper, (counts.get(helper) ?? 0) + 1);
  const isOwn = (name: string): boolean => code.slice(1).some((func) => nameOf(func) === name);
  return [...counts].flatMap(([func, length]) => Array.from({ length }, () => actionsIn(func, isOwn)).flat());
}

/** The effects that each node's own code and helpers would have, by their source. A middleware's hook is a node too. */
export function actionsOf(graph: Pregel, middleware: object[]): GraphInfo["actions"] {
  const hooks = middleware.flatMap((each) =>
    Object.entries(HOOKS).map(([key, suffix]): [string, unknown[]] => {
      const hook = Reflect.get(each, key);
      return [`${Reflect.get(each, "name")}.${suffix}`, [hook?.hook ?? hook]];
    }),
  );
  return [...codeOfNodes(graph), ...hooks].flatMap(([node, [func]]) => {
    if (!isOwnCode(func)) return [];
    const code = [func, ...surroundingsOf(func, {}, (helper) => !isOwnCode(helper)).helpers];
    const unset = [...new Set(code.flatMap(unsetVariablesIn))];
    const all = placesIn(code);
    return [...groupBy(all, (kind) => kind)].map(([kind, { length }]) => ({
      node,
      kind,
      // An SDK's effects cannot be told from the node's others, so all must be seen.
      places: kind === "" ? all.filter((other) => other !== "store").length : length,
      unset,
    }));
  });
}
