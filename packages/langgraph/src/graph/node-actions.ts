import type { GraphInfo } from "@trust-boundary/contract";
import { actionsIn, definesTool, unsetVariablesIn } from "../source/actions.ts";
import { surroundingsOf } from "../source/helpers.ts";
import { isOwnCode } from "./clues.ts";
import { codeOfNodes } from "./outline.ts";
import type { Pregel } from "./pregel.ts";

/** The kinds of effect that each node's own code and helpers would have, by their source. */
export function actionsOf(graph: Pregel): GraphInfo["actions"] {
  return codeOfNodes(graph).flatMap(([node, [func]]) => {
    if (!isOwnCode(func)) return [];
    const code = [func, ...surroundingsOf(func, {}, (helper) => !isOwnCode(helper)).helpers];
    if (code.some(definesTool)) return [];
    const unset = [...new Set(code.flatMap(unsetVariablesIn))];
    return [...new Set(code.flatMap(actionsIn))].map((kind) => ({ node, kind, unset }));
  });
}
