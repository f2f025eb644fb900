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

/** One item for each place that acts. A helper's places count once for each call of it outside a `catch`. */
function placesIn(code: object[]): ActionKind[] {
  return code.flatMap((func, index) => {
    const isOwn = ({ name }: { name: string }): boolean => index > 0 && name === Reflect.get(func, "name");
    const others = code.filter((other) => other !== func);
    const count = others.flatMap(callsIn).some(isOwn) ? others.flatMap(ordinaryCallsIn).filter(isOwn).length : 1;
    return Array.from({ length: count }, () => actionsIn(func)).flat();
  });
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
    if (code.some(definesTool)) return [];
    const unset = [...new Set(code.flatMap(unsetVariablesIn))];
    return [...groupBy(placesIn(code), (kind) => kind)].map(([kind, { length }]) => ({
      node,
      kind,
      places: length,
      unset,
    }));
  });
}
