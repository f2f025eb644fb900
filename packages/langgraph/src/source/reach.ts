// Walks all that a graph's code can get hold of, as a garbage collector would, but more narrowly:
//   - From an object, its fields and the project's own classes.
//   - From a function of the project, only the variables that its source names. A module that builds two agents thus
//     does not lead from one to the other.
//   - From a function of a package, the variables of the calls that made it, and none of its module's.
// What the walk does not find may be left out of a scan, so any doubt makes it incomplete.
import { types } from "node:util";
import { type Internals, internalsOf, isProjectCode } from "./internals.ts";
import { isModule, isReference, referencesIn, valuesAlong } from "./references.ts";
import { sourceOf } from "./syntax.ts";

export interface Reach {
  values: Set<object>;
  /** The project's own functions and classes among them. */
  code: object[];
  /** Nothing else can be reached. */
  isComplete: boolean;
}

const MAX_VALUES = 100_000;
const MAX_FUNCTIONS = 5000;

/** A schema holds hundreds of functions, and none of the agent's tools. */
function isDeadEnd(value: object): boolean {
  if (types.isProxy(value)) return false;
  return value === process || ArrayBuffer.isView(value) || ["_zod", "_def"].some((key) => Object.hasOwn(value, key));
}

function fieldsOf(value: object): unknown[] {
  if (types.isMap(value)) return [...Map.prototype.entries.call(value)].flat();
  if (types.isSet(value)) return [...Set.prototype.values.call(value)];
  return Reflect.ownKeys(value).flatMap((key) => {
    const { value: field, get, set } = Object.getOwnPropertyDescriptor(value, key) as PropertyDescriptor;
    return [field, get, set];
  });
}

class Walk implements Reach {
  readonly values = new Set<object>();
  readonly code: object[] = [];
  isComplete = true;
  #functions = 0;

  /** Returns the values that this one leads to. */
  visit(value: object): unknown[] {
    if (isDeadEnd(value)) return [];
    if (types.isProxy(value) || types.isPromise(value)) return [...this.#inspect(value).slots.values()];
    if (typeof value === "function") return this.#visitFunction(value);
    const prototype = Object.getPrototypeOf(value);
    const isPlain = [null, Object.prototype, Array.prototype].includes(prototype);
    const hidden = isPlain
      ? []
      : [
          Object.hasOwn(prototype, "constructor") ? prototype.constructor : prototype,
          ...this.#inspect(value).slots.values(),
        ];
    return [...fieldsOf(value), ...hidden];
  }

  #inspect(value: object): Internals {
    const internals = internalsOf(value);
    this.isComplete &&= internals !== undefined;
    return internals ?? { scopes: [], slots: new Map() };
  }

  #visitFunction(func: object): unknown[] {
    if (++this.#functions > MAX_FUNCTIONS) throw new RangeError("The graph has too much code to walk.");
    const internals = this.#inspect(func);
    const { scopes, slots } = internals;
    if (func === Function.prototype || !isProjectCode(internals))
      return [...slots.values(), ...scopes.slice(0, -1).flatMap(Object.values)];
    this.code.push(func);
    const references = referencesIn(func);
    const named = (references?.paths ?? []).flatMap((path) => {
      const values = valuesAlong(path, internals);
      // Of a module or the global object, only the part that is named is reached.
      return values.find((value) => value !== globalThis && !isModule(value)) ?? values.slice(path.length - 1);
    });
    // A weak map cannot be listed, and a compiler may keep private fields in one.
    const isHidden = named.some((value) => types.isWeakMap(value) || value instanceof WeakRef);
    this.isComplete &&= references !== undefined && !references.isOpen && !isHidden;
    const parent = sourceOf(func).startsWith("class") ? Object.getPrototypeOf(func) : undefined;
    return [...named, ...slots.values(), ...fieldsOf(func), parent];
  }
}

export function reachFrom(roots: unknown[]): Reach {
  const walk = new Walk();
  const { values } = walk;
  for (const root of roots) if (isReference(root)) values.add(root);
  // A set's iterator also visits what is added on the way.
  for (const value of values) {
    try {
      for (const next of walk.visit(value)) if (isReference(next)) values.add(next);
    } catch {
      walk.isComplete = false;
    }
    if (values.size > MAX_VALUES) return { values, code: walk.code, isComplete: false };
  }
  return walk;
}
