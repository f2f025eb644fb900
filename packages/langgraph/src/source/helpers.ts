// Follows a tool's body into the helpers that it names, and collects the objects that any of them uses.
import { types } from "node:util";
import { internalsOf } from "./internals.ts";
import { isModule, isReference, referencesIn, valuesAlong } from "./references.ts";

export interface Surroundings {
  helpers: object[];
  /** The objects and functions that the body or a helper names, and those in a list or table that it names. */
  values: Set<object>;
}

const MAX_DEPTH = 5;
const MAX_HELPERS = 60;
const MAX_ITEMS = 200;

/** LangChain's own methods are not helpers: `retriever.invoke` leads to all of the library. */
function isLangChainObject(value: unknown): boolean {
  return isReference(value) && !types.isProxy(value) && Object.hasOwn(value, "lc_kwargs");
}

function itemsOf(value: object | undefined): object[] {
  if (typeof value !== "object" || types.isProxy(value) || isModule(value)) return [];
  if (types.isMap(value)) return [...value.values()].slice(0, MAX_ITEMS).filter(isReference);
  if (types.isPromise(value)) return [internalsOf(value)?.slots.get("[[PromiseResult]]")].filter(isReference);
  if (![null, Object.prototype, Array.prototype].includes(Object.getPrototypeOf(value))) return [];
  return Object.keys(value)
    .slice(0, MAX_ITEMS)
    .map((key) => Object.getOwnPropertyDescriptor(value, key)?.value)
    .filter(isReference);
}

/** `self` is the body's `this`. A function that `isBoundary` accepts is listed as a value, and is not followed. */
export function surroundingsOf(body: unknown, self: object, isBoundary: (func: object) => boolean): Surroundings {
  const values = new Set<object>();
  const queue = new Map<object, { self: unknown; depth: number }>();
  const follow = (func: unknown, holder: unknown, depth: number): void => {
    if (typeof func !== "function" || queue.has(func) || depth > MAX_DEPTH || queue.size > MAX_HELPERS) return;
    if (depth === 0 || (!isBoundary(func) && (holder === self || !isLangChainObject(holder))))
      queue.set(func, { self: holder, depth });
  };
  follow(body, self, 0);
  for (const [func, { self: holder, depth }] of queue) {
    const internals = internalsOf(func);
    if (!internals) continue;
    const [target, boundThis] = ["[[TargetFunction]]", "[[BoundThis]]"].map((slot) => internals.slots.get(slot));
    for (const part of [target, boundThis].filter(isReference)) values.add(part);
    follow(target, boundThis, depth + 1);
    for (const path of referencesIn(func)?.paths ?? []) {
      const along = valuesAlong(path, internals, holder);
      // The last object may be a table, as in `agents[name].invoke()` and `agents.get(name)`.
      const items = itemsOf(along.find((value) => types.isMap(value) || Array.isArray(value)) ?? along.at(-1));
      for (const value of [...along, ...items, ...items.flatMap(itemsOf)]) values.add(value);
      for (const [at, value] of along.entries()) follow(value, along[at - 1], depth + 1);
      for (const item of items) follow(item, undefined, depth + 1);
    }
  }
  return { helpers: [...queue.keys()].slice(1), values };
}
