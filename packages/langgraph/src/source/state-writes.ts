// Finds out whether a tool's body leaves something behind that a guard may read later.
import type { AnyNode } from "acorn";
import { callsIn } from "./classify.ts";
import { internalsOf } from "./internals.ts";
import { referencesIn } from "./references.ts";
import { sourceOf, syntaxOf } from "./syntax.ts";

const MUTATES = /^(add|set|delete|clear|push|unshift|splice)$/;

function rootOf(node: AnyNode | undefined): string | undefined {
  if (node?.type === "MemberExpression") return rootOf(node.object);
  return node?.type === "Identifier" ? node.name : undefined;
}

/** The variables outside a function that it assigns to, or whose contents it changes. */
export function variablesWrittenBy(func: object): string[] {
  const assigned = (syntaxOf(func)?.nodes ?? []).map((node) =>
    node.type === "AssignmentExpression" ? node.left : node.type === "UpdateExpression" ? node.argument : undefined,
  );
  const changed = callsIn(func).map(({ name, receiver, args }) =>
    name === "assign" ? args[0] : MUTATES.test(name) ? receiver : undefined,
  );
  const names = [...assigned, ...changed].flatMap((node) => rootOf(node) ?? []);
  const scopes = names.length > 0 ? (internalsOf(func)?.scopes ?? []) : [];
  const isAssigned = (name: string): boolean =>
    assigned.some((node) => node?.type === "Identifier" && node.name === name);
  return names.filter((name) =>
    scopes.some((scope) => Object.hasOwn(scope, name) && (scope[name] !== undefined || isAssigned(name))),
  );
}

/** Whether `reader` uses the variable. A function that holds the `writers`' own source must use it outside them too. */
export function usesVariable(reader: object, name: string, writers: object[]): boolean {
  if (!referencesIn(reader)?.paths.some(([root]) => root === name)) return false;
  const rest = writers.reduce((source: string, writer) => source.replaceAll(sourceOf(writer), ""), sourceOf(reader));
  const uses = rest.split(/[^\w$]+/).filter((word) => word === name).length;
  return uses > (rest === sourceOf(reader) ? 0 : 1);
}
