// Finds the fields of the state and of the context that a function reads, through destructuring and local names.
import type { FieldRead } from "@trust-boundary/contract";
import type { AnyNode } from "acorn";
import { fullAncestor } from "acorn-walk";
import { isFunctionNode, nameOf, parseFunction, sourceOf } from "./syntax.ts";

/** A path from one of the function's parameters, or from the run's config. */
type Path = string[];

const LIST_METHOD = /^(map|flatMap|filter|find|some|every|forEach|reduce|join)$/;
const GIVES_TOOLS = /^(bindTools|tools|functions|ToolNode)$/;
/** LangGraph sets these itself. */
const OWN_KEY = /^(__|(thread_id|run_id|checkpoint_\w+)$)/;

function pathOf(node: AnyNode | null | undefined, names: Map<string, Path>): Path | undefined {
  if (node?.type === "Identifier") return names.get(node.name);
  if (node?.type === "ChainExpression") return pathOf(node.expression, names);
  if (node?.type === "LogicalExpression" && node.operator !== "&&") return pathOf(node.left, names);
  if (node?.type === "CallExpression") {
    const name = nameOf(node.callee);
    if (/^(get|ensure)(LangGraph)?Config$/.test(name)) return [];
    // A schema's `parse` gives back the same fields.
    return name === "parse" ? pathOf(node.arguments[0], names) : undefined;
  }
  if (node?.type !== "MemberExpression" || !nameOf(node)) return undefined;
  const holder = pathOf(node.object, names);
  return holder && [...holder, nameOf(node)];
}

interface Use {
  path: Path;
  hasDefault: boolean;
  isList: boolean;
}

/** Gives each variable in a pattern its path, and returns those paths. */
function bind(pattern: AnyNode, path: Path, names: Map<string, Path>, hasDefault = false): Use[] {
  if (pattern.type === "AssignmentPattern") return bind(pattern.left, path, names, true);
  if (pattern.type === "ObjectPattern")
    return pattern.properties.flatMap((part) =>
      part.type === "Property" && nameOf(part) ? bind(part.value, [...path, nameOf(part)], names) : [],
    );
  if (pattern.type === "Identifier") names.set(pattern.name, path);
  return [{ path, hasDefault, isList: pattern.type === "ArrayPattern" }];
}

function useOf(path: Path, ancestors: AnyNode[]): Use {
  const [node, parent, outer] = ancestors.filter(({ type }) => type !== "ChainExpression").reverse();
  const isCallee = parent?.type === "CallExpression" && isSameNode(parent.callee, node);
  const last = path.at(-1) ?? "";
  if (isCallee || last === "length")
    return { path: path.slice(0, -1), hasDefault: false, isList: isCallee && LIST_METHOD.test(last) };
  const hasDefault = parent?.type === "LogicalExpression" && parent.operator !== "&&" && isSameNode(parent.left, node);
  const user = hasDefault ? outer : parent;
  const isList =
    user?.type === "ForOfStatement" ||
    (hasDefault && parent.right.type === "ArrayExpression") ||
    (user?.type === "SpreadElement" && !hasDefault && outer?.type === "ArrayExpression");
  return { path, hasDefault, isList };
}

/** Whether `part` is `node`, apart from the wrapper that `?.` adds. */
function isSameNode(part: AnyNode, node: AnyNode | undefined): boolean {
  return (part.type === "ChainExpression" ? part.expression : part) === node;
}

function usesIn(root: AnyNode): { uses: Use[]; nearTools: boolean } {
  const names = new Map<string, Path>();
  const uses: Use[] = [];
  let nearTools = false;
  if (isFunctionNode(root)) for (const param of root.params) uses.push(...bind(param, [], names));
  // The walk goes in the order of the source, so a name is bound before it is used.
  fullAncestor(root, (node, _state, ancestors) => {
    nearTools ||= GIVES_TOOLS.test(nameOf(node));
    const path = pathOf(node.type === "VariableDeclarator" ? node.init : node, names);
    if (path && node.type === "VariableDeclarator") uses.push(...bind(node.id, path, names));
    if (path && (node.type === "MemberExpression" || node.type === "Identifier")) uses.push(useOf(path, ancestors));
  });
  return { uses, nearTools };
}

function fieldAt(path: Path, inputKeys: string[]): Pick<FieldRead, "from" | "path"> | undefined {
  // Middleware is given a request, which holds the state.
  const inState = path[0] === "state" && !inputKeys.includes("state") ? path.slice(1) : path;
  if (inputKeys.includes(inState[0] ?? "")) return { from: "input", path: inState };
  const at = path.findIndex(
    (name, index) => name === "configurable" || (name === "context" && (index === 0 || path[index - 1] === "runtime")),
  );
  const inContext = path.slice(at + 1);
  return at < 0 || OWN_KEY.test(inContext[0] ?? "__") ? undefined : { from: "context", path: inContext };
}

/** One entry for each field that any of these functions reads. */
export function fieldsReadBy(functions: unknown[], inputKeys: string[]): FieldRead[] {
  const reads = new Map<string, FieldRead>();
  for (const source of new Set(functions.map(sourceOf))) {
    const root = parseFunction(source);
    const { uses, nearTools } = root ? usesIn(root) : { uses: [], nearTools: false };
    for (const { path, hasDefault, isList } of uses) {
      const field = fieldAt(path, inputKeys);
      if (!field || field.path[0] === "messages") continue;
      const known = reads.get(JSON.stringify(field));
      reads.set(JSON.stringify(field), {
        ...field,
        hasDefault: hasDefault || known?.hasDefault === true,
        isList: isList || known?.isList === true,
        nearTools: nearTools || known?.nearTools === true,
      });
    }
  }
  return [...reads.values()];
}
