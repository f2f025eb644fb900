// Finds the expressions of one file that read the current hour, day or month. It goes by names, and ignores scopes.
import type { AnyNode } from "acorn";
import { simple } from "acorn-walk";
import { nameOf } from "../source/syntax.ts";

const CALENDAR_PART = /^get(UTC)?(Hours|Day|Date|Month)$/;
const CURRENT_DATE = /^new Date(\((Date\.now\(\))?\))?$/;

/** The value that a function returns last, or else the node itself. */
function returnedBy(node: AnyNode): AnyNode {
  if (node.type === "BlockStatement") {
    const last = node.body.at(-1);
    return last?.type === "ReturnStatement" && last.argument ? last.argument : node;
  }
  const isFunction = /Function/.test(node.type) && "body" in node;
  return isFunction ? returnedBy(node.body as AnyNode) : node;
}

/** Returns a test of whether a node of `program` is computed from a part of the current date. */
export function clockTestFor(program: AnyNode, source: string): (node: AnyNode) => boolean {
  if (!source.includes("new Date")) return () => false;
  const [dates, parts] = [new Set<string>(), new Set<string>()];
  const isNamedIn = (names: Set<string>, node: AnyNode): boolean =>
    node.type === "CallExpression" ? isNamedIn(names, node.callee) : node.type === "Identifier" && names.has(node.name);
  const isCurrentDate = (node: AnyNode): boolean =>
    isNamedIn(dates, node) || (node.type === "NewExpression" && CURRENT_DATE.test(source.slice(node.start, node.end)));

  function readsClock(node: AnyNode): boolean {
    if (isNamedIn(parts, node)) return true;
    if (node.type === "BinaryExpression") return readsClock(node.left) || readsClock(node.right);
    if (node.type !== "CallExpression" || node.callee.type !== "MemberExpression") return false;
    return (
      (CALENDAR_PART.test(nameOf(node.callee)) && isCurrentDate(node.callee.object)) || node.arguments.some(readsClock)
    );
  }

  const note = (id?: AnyNode | null, value?: AnyNode | null): void => {
    if (id?.type !== "Identifier" || !value) return;
    if (isCurrentDate(returnedBy(value))) dates.add(id.name);
    else if (readsClock(returnedBy(value))) parts.add(id.name);
  };
  simple(program, {
    VariableDeclarator: ({ id, init }) => note(id, init),
    FunctionDeclaration: ({ id, body }) => note(id, body),
  });
  return readsClock;
}
