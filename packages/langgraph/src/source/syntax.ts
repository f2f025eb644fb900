// Parses the source of the agent's functions. The build bundles acorn, so no copy is loaded from the user's project.
import { type AnyNode, type Function as FunctionNode, type Identifier, type Options, parse } from "acorn";
import { fullAncestor } from "acorn-walk";

export interface Syntax {
  root: FunctionNode;
  /** Every node in the function, nested functions included. */
  nodes: AnyNode[];
}

/** The name given to a parameter that is not destructured, so that no rule can depend on what it was called. */
export const PARAMETER = "<parameter>";

/** Out of its class and its module, a function may still use `super`, `#fields` and `import.meta`. */
const OPTIONS: Options = {
  ecmaVersion: "latest",
  allowSuperOutsideMethod: true,
  allowImportExportEverywhere: true,
  checkPrivateFields: false,
};

/** The key is the source text, since a factory makes new closures of the same code for each run. */
const cache = new Map<string, Syntax | undefined>();

export function isFunctionNode(node: AnyNode | undefined): node is AnyNode & FunctionNode {
  return node !== undefined && "params" in node;
}

/** The value of a string literal, or of a template with no placeholder. */
export function stringOf(node: AnyNode | null | undefined): string | undefined {
  if (node?.type === "TemplateLiteral" && node.expressions.length === 0) return node.quasis[0]?.value.cooked ?? "";
  return node?.type === "Literal" && typeof node.value === "string" ? node.value : undefined;
}

/** The last name in an expression: `Command` for `Command`, `lib.Command` and `(0, _lib.Command)`. Otherwise "". */
export function nameOf(node: AnyNode | undefined): string {
  if (node?.type === "Identifier" || node?.type === "PrivateIdentifier") return node.name;
  if (node?.type === "SequenceExpression") return nameOf(node.expressions.at(-1));
  if (node?.type !== "MemberExpression" && node?.type !== "Property") return "";
  const key = node.type === "Property" ? node.key : node.property;
  return stringOf(key) ?? (node.computed ? "" : nameOf(key));
}

/** Each variable that a parameter declares, with the property that it is destructured from, if any. */
export function variablesIn(pattern: AnyNode | null, label = PARAMETER): [name: string, label: string][] {
  if (pattern?.type === "Identifier") return [[pattern.name, label]];
  if (pattern?.type === "Property") return variablesIn(pattern.value, nameOf(pattern) || PARAMETER);
  if (pattern?.type === "AssignmentPattern") return variablesIn(pattern.left, label);
  if (pattern?.type === "RestElement") return variablesIn(pattern.argument);
  if (pattern?.type === "ObjectPattern") return pattern.properties.flatMap((part) => variablesIn(part));
  return pattern?.type === "ArrayPattern" ? pattern.elements.flatMap((part) => variablesIn(part)) : [];
}

function parseExpression(source: string): AnyNode | undefined {
  try {
    const [statement] = parse(`(${source})`, OPTIONS).body;
    return statement?.type === "ExpressionStatement" ? statement.expression : undefined;
  } catch {
    return undefined;
  }
}

/** Parses the source of a function, a method or a class, with every name as it was written. */
export function parseFunction(source: string): AnyNode | undefined {
  const whole = parseExpression(source);
  if (whole) return whole;
  // The source of a method is valid only inside a class.
  const holder = parseExpression(`class { ${source} }`);
  const [method] = holder?.type === "ClassExpression" ? holder.body.body : [];
  return method?.type === "MethodDefinition" ? method.value : undefined;
}

function labelled(root: AnyNode | undefined): Syntax | undefined {
  if (!isFunctionNode(root)) return undefined;
  const nodes: AnyNode[] = [];
  const labels = new Map<Identifier, string>();
  fullAncestor(root, (node, _state, ancestors) => {
    nodes.push(node);
    if (node.type !== "Identifier") return;
    const functions = ancestors.filter(isFunctionNode);
    const variables = functions.flatMap(({ params }) => params.flatMap((param) => variablesIn(param)));
    labels.set(node, variables.findLast(([name]) => name === node.name)?.[1] ?? node.name);
  });
  for (const [node, label] of labels) node.name = label;
  return { root, nodes };
}

export function sourceOf(func: unknown): string {
  return typeof func === "function" ? Function.prototype.toString.call(func) : "";
}

/** Returns undefined for a native or bound function, a class, and syntax that the parser does not know. */
export function syntaxOf(func: unknown): Syntax | undefined {
  if (typeof func !== "function" || Object.getOwnPropertyDescriptor(func, "prototype")?.writable === false)
    return undefined;
  const source = sourceOf(func);
  if (!cache.has(source)) cache.set(source, labelled(parseFunction(source)));
  return cache.get(source);
}
