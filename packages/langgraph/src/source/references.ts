// Finds the values outside a function that its source names, such as a helper, a tool or another graph.
import { types } from "node:util";
import type { AnyNode } from "acorn";
import { fullAncestor } from "acorn-walk";
import { type Internals, internalsOf } from "./internals.ts";
import { isFunctionNode, nameOf, parseFunction, sourceOf, variablesIn } from "./syntax.ts";

export interface References {
  /** Each name that is not a parameter, with the properties that are read from it: `["this", "tools", "refund"]`. */
  paths: string[][];
  /** The code can get at values that no scope shows: it imports, evaluates, or is an arrow that uses `this`. */
  isOpen: boolean;
}

const LOADS_CODE = /^(require|jitiImport|eval|Function)$/;
const cache = new Map<string, References | undefined>();

/** The names of the properties that are read in a row from the last of these nodes. */
export function propertiesAfter(ancestors: AnyNode[]): string[] {
  const names: string[] = [];
  for (let at = ancestors.length - 2; at >= 0; at--) {
    const parent = ancestors[at];
    if (parent?.type !== "MemberExpression" || parent.object !== ancestors[at + 1] || !nameOf(parent)) break;
    names.push(parent.property.type === "PrivateIdentifier" ? `#${nameOf(parent)}` : nameOf(parent));
  }
  return names;
}

function parseReferences(source: string): References | undefined {
  const root = parseFunction(source);
  if (!root) return undefined;
  const paths = new Map<string, string[]>();
  let isOpen = false;
  fullAncestor(root, (node, _state, ancestors) => {
    const functions = ancestors.filter(isFunctionNode);
    const isThis = node.type === "ThisExpression";
    isOpen ||= node.type === "ImportExpression" || (node.type === "Identifier" && LOADS_CODE.test(node.name));
    isOpen ||= isThis && isFunctionNode(root) && functions.every(({ type }) => type === "ArrowFunctionExpression");
    if (node.type !== "Identifier" && !isThis) return;
    const name = isThis ? "this" : nameOf(node);
    const parameters = functions.flatMap(({ params }) => params.flatMap((param) => variablesIn(param)));
    if (parameters.some(([parameter]) => parameter === name)) return;
    const path = [name, ...propertiesAfter(ancestors)];
    paths.set(path.join("."), path);
  });
  return { paths: [...paths.values()], isOpen };
}

/** Returns undefined for a native or bound function, and for syntax that the parser does not know. */
export function referencesIn(func: unknown): References | undefined {
  const source = sourceOf(func);
  if (!cache.has(source)) cache.set(source, parseReferences(source));
  return cache.get(source);
}

export function isReference(value: unknown): value is object {
  return typeof value === "function" || (typeof value === "object" && value !== null);
}

/** Whether this is what an `import` or a `require` gave. */
export function isModule(value: object): boolean {
  return types.isModuleNamespaceObject(value) || (!types.isProxy(value) && Object.hasOwn(value, "__esModule"));
}

/** The loader wraps each module in a proxy. Going round a proxy also keeps its traps from running. */
export function withoutProxy(value: unknown): unknown {
  return isReference(value) && types.isProxy(value) ? withoutProxy(internalsOf(value)?.slots.get("[[Target]]")) : value;
}

/** Reads a property without running the agent's code. The only getters that are called are a module's exports. */
function propertyOf(holder: object, name: string): unknown {
  if (name.startsWith("#")) return internalsOf(holder)?.slots.get(name);
  try {
    for (let owner: unknown = holder; isReference(owner); owner = withoutProxy(Object.getPrototypeOf(owner))) {
      const found = Object.getOwnPropertyDescriptor(owner, name);
      if (found) return found.get && isModule(holder) ? found.get.call(holder) : found.value;
    }
  } catch {
    // An export that is not yet initialised throws.
  }
  return undefined;
}

/** The objects along a path, as far as it can be followed: for `a.b.c`, those of `a`, `a.b` and `a.b.c`. */
export function valuesAlong([name = "", ...properties]: string[], { scopes }: Internals, self?: unknown): object[] {
  const scope = scopes.find((variables) => Object.hasOwn(variables, name));
  const unscoped = name === "this" ? self : name === "globalThis" || name === "global" ? globalThis : undefined;
  const values: object[] = [];
  let value = scope ? scope[name] : unscoped;
  while (isReference(value)) {
    const holder = withoutProxy(value);
    const property = properties[values.length];
    values.push(isReference(holder) && isModule(holder) ? holder : value);
    value = property !== undefined && isReference(holder) ? propertyOf(holder, property) : undefined;
  }
  return values;
}
