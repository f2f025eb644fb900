// Where each outcome of a comparison leads. Two comparisons with one destination do the same when they come out that way,
// so a search that has seen one of them refuse a call need not turn the other.
//
// For example, in `if (a || b) return "No"; if (c) return "Never";` all three have the same destination when true.
import type { AnyNode } from "acorn";
import { isFunctionNode, nameOf } from "../source/syntax.ts";

const TEXT = /"(?:\\.|[^"\\])+"|'(?:\\.|[^'\\])+'|`(?:\\.|[^`\\])+`/g;

/** A refusal's wording does not matter, but a single word, such as a node's name, does. */
function withoutProse(code: string): string {
  return code.replace(TEXT, (text) => (/\s/.test(text) ? '""' : text)).replace(/[\s;]/g, "");
}

function exitOf(statement: AnyNode, source: string): string | undefined {
  const only = statement.type === "BlockStatement" && statement.body.length === 1 ? statement.body[0] : statement;
  if (only?.type === "ThrowStatement") return "throw";
  return only?.type === "ReturnStatement" ? withoutProse(source.slice(only.start, only.end)) : undefined;
}

/** `ancestors` end with the comparison. It is undefined if this outcome leaves the rest of the condition to decide. */
export function destinationOf(ancestors: AnyNode[], outcome: boolean, source: string): string | undefined {
  const [parent, node] = ancestors.slice(-2);
  if (!parent || !node) return undefined;
  const above = ancestors.slice(0, -1);
  const inFunction = (exit: string): string => `${ancestors.findLast(isFunctionNode)?.start} ${exit}`;
  if (parent.type === "ChainExpression") return destinationOf(above, outcome, source);
  if (parent.type === "UnaryExpression" && parent.operator === "!") return destinationOf(above, !outcome, source);
  if (parent.type === "LogicalExpression") {
    const decides = parent.right === node || (parent.operator === "||") === outcome;
    return decides && parent.operator !== "??" ? destinationOf(above, outcome, source) : undefined;
  }
  if (parent.type === "ArrowFunctionExpression") {
    const call = ancestors.at(-3);
    const method = call?.type === "CallExpression" ? nameOf(call.callee) : "";
    if (method === (outcome ? "some" : "every")) return destinationOf(ancestors.slice(0, -2), outcome, source);
  }
  if (parent.type === "ArrowFunctionExpression" || parent.type === "ReturnStatement")
    return inFunction(`return${outcome}`);
  const branch = parent.type === "IfStatement" && (outcome ? parent.consequent : parent.alternate);
  const exit = branch ? exitOf(branch, source) : undefined;
  return exit === undefined ? `${node.start} ${outcome}` : inFunction(exit);
}
