// Collects the clues in a graph's code, each with the nodes whose code holds it.
import { types } from "node:util";
import type { Clue } from "@trust-boundary/contract";
import { usesName } from "../source/classify.ts";
import { cluesIn, type FunctionClue } from "../source/clues.ts";
import { surroundingsOf } from "../source/helpers.ts";
import { internalsOf, isOwnCode } from "../source/internals.ts";
import { isReference, valuesAlong } from "../source/references.ts";
import { registeredTools } from "../tools/registry.ts";
import { codeOfNodes } from "./outline.ts";
import type { Pregel } from "./pregel.ts";

const MAX_CLUES = 3000;
const MAX_SCHEMA_PARTS = 2000;

/** Reads a constant that the function names. The environment may hold keys, so it is left alone. */
function constantOf(func: object, path: string[]): unknown {
  const internals = internalsOf(func);
  const name = path.at(-1) ?? "";
  if (!internals || path[0] === "process") return undefined;
  if (path.length === 1) return internals.scopes.find((scope) => Object.hasOwn(scope, name))?.[name];
  const along = valuesAlong(path, internals);
  const holder = along[path.length - 2];
  if (!holder || holder === process.env || types.isProxy(holder)) return undefined;
  return along[path.length - 1] ?? Object.getOwnPropertyDescriptor(holder, name)?.value;
}

/** The checks in a zod schema that its JSON Schema cannot show. Zod 3 keeps each in the closure of a wrapper. */
function refinementsIn(schema: unknown): object[] {
  const parts = new Set([schema].filter(isReference));
  const found: unknown[] = [];
  for (const part of parts) {
    if (parts.size > MAX_SCHEMA_PARTS || types.isProxy(part)) continue;
    for (const key of Object.getOwnPropertyNames(part)) {
      const value = Object.getOwnPropertyDescriptor(part, key)?.value;
      if (typeof value === "object" && value !== null) parts.add(value);
      if (typeof value !== "function") continue;
      if (key === "fn") found.push(value);
      if (key === "refinement") found.push(value, constantOf(value, ["check"]));
    }
    if (Object.hasOwn(part, "_def") || Object.hasOwn(part, "_zod"))
      for (const inner of [Reflect.get(part, "shape")].filter(isReference)) parts.add(inner);
  }
  return found.filter(isOwnCode);
}

/** `reached` is all the project's code that the graph can get to. Without it, only the nodes' own source is read. */
export function cluesOf(graph: Pregel, reached?: object[]): Clue[] {
  const clues = new Map<string, Clue>();
  const cache = new Map<unknown, FunctionClue[]>();
  const add = (func: unknown, node?: string, more?: Partial<Clue>): void => {
    const found = cache.get(func) ?? cluesIn(func, reached && ((path) => constantOf(func as object, path)));
    cache.set(func, found);
    for (const each of found) {
      const key = JSON.stringify([each, more]);
      const clue = clues.get(key) ?? { ...each, ...more, nodes: [] };
      if (node !== undefined && !clue.nodes.includes(node)) clue.nodes.push(node);
      clues.set(key, clue);
    }
  };
  const withHelpers = (func: unknown): unknown[] =>
    reached ? [func, ...surroundingsOf(func, {}, (helper) => !isOwnCode(helper)).helpers].filter(isOwnCode) : [func];
  for (const [node, own] of codeOfNodes(graph)) {
    const code = own.flatMap(withHelpers);
    const throwsPause = code.some((func) => usesName(func, "NodeInterrupt")) || undefined;
    for (const func of code) add(func, node, { throwsPause });
  }
  for (const func of reached ?? []) if (!cache.has(func)) add(func);
  for (const { name, schema } of reached ? registeredTools() : [])
    for (const func of refinementsIn(schema).flatMap(withHelpers)) add(func, undefined, { tool: name });
  const isMereRead = ({ test, of }: Clue): number => Number(test === "read" && of !== "resume");
  return [...clues.values()].sort((a, b) => isMereRead(a) - isMereRead(b)).slice(0, MAX_CLUES);
}
