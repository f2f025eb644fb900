import { types } from "node:util";
import type { GraphInfo } from "@trust-boundary/contract";
import { groupBy } from "@trust-boundary/evaluator";
import {
  type ActionKind,
  actionsIn,
  chainOf,
  definesTool,
  ordinaryCallsIn,
  unsetVariablesIn,
} from "../source/actions.ts";
import { callsIn } from "../source/classify.ts";
import { surroundingsOf } from "../source/helpers.ts";
import { internalsOf, isOwnCode } from "../source/internals.ts";
import { valuesAlong } from "../source/references.ts";
import { syntaxOf } from "../source/syntax.ts";
import { codeOfNodes } from "./outline.ts";
import type { Pregel } from "./pregel.ts";

const HOOKS = {
  beforeAgent: "before_agent",
  beforeModel: "before_model",
  afterModel: "after_model",
  afterAgent: "after_agent",
};

/** The entries of tables that the code takes by a key which was fixed when the graph was built, and whether each is the one. */
function tableEntriesIn(func: object): [entry: unknown, isChosen: boolean][] {
  const lookups = (syntaxOf(func)?.nodes ?? []).filter((node) => node.type === "MemberExpression" && node.computed);
  const internals = lookups.length > 0 ? internalsOf(func) : undefined;
  return lookups.flatMap((node) => {
    if (!internals || node.type !== "MemberExpression" || node.property.type !== "Identifier") return [];
    const { name } = node.property;
    const key = internals.scopes.find((scope) => Object.hasOwn(scope, name))?.[name];
    const table = typeof key === "string" ? valuesAlong(chainOf(node.object).split("."), internals).at(-1) : undefined;
    if (!table || types.isProxy(table) || table === process.env) return [];
    const entries = Object.entries(Object.getOwnPropertyDescriptors(table));
    return entries.map(([each, { value }]): [unknown, boolean] => [value, each === key]);
  });
}

/** One item for each place that acts. `code` is the node's function and its helpers, which count once for each call. */
function placesIn(code: object[]): ActionKind[] {
  const nameOf = (func: object): unknown => Reflect.get(func, "name");
  const isCalledByName = (func: object): boolean => code.flatMap(callsIn).some(({ name }) => name === nameOf(func));
  // A helper that is only handed over is a callback, or else the body of a tool.
  const handedOver = code.some(definesTool) ? [] : code.filter((func) => !isCalledByName(func));
  const inTables = new Map(code.flatMap(tableEntriesIn).sort(([, a], [, b]) => Number(a) - Number(b)));
  const starts = code.filter((func, at) => at === 0 || (inTables.get(func) ?? handedOver.includes(func)));
  const counts = new Map(starts.map((func) => [func, 1]));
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
