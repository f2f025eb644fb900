// Finds code that puts its caller's arguments into a path, a command or a query's text.
import type { ToolInfo } from "@trust-boundary/contract";
import type { AnyNode } from "acorn";
import { type Call, callsIn } from "./classify.ts";
import { isFunctionNode, nameOf, PARAMETER, syntaxOf, variablesIn } from "./syntax.ts";

function kindOf({ name, receiver, args }: Call): ToolInfo["opens"] {
  const holder = nameOf(receiver);
  if (/^(readFile(Sync)?|createReadStream)$/.test(name)) return "file";
  const isShell = name === "exec" && (!receiver || /^cp$|child_?process|^shell$/i.test(holder));
  if (isShell || /^(exec(Sync|Async|a)|(execFile|spawn)(Sync)?|eval|runIn\w+Context)$/.test(name)) return "command";
  const isOnDatabase =
    /^(query|execute|prepare|all|raw)$/.test(name) &&
    /db$|database|pool|conn|sql|knex|^pg$|client$/i.test(holder) &&
    args[0]?.type !== "ObjectExpression";
  return isOnDatabase || name === "$queryRawUnsafe" ? "sql" : undefined;
}

/** The variable that the node declares, assigns, loops with or adds to, and what goes into it. */
function writeIn(node: AnyNode): { target?: AnyNode; values: AnyNode[] } | undefined {
  if (node.type === "VariableDeclarator") return { target: node.id, values: node.init ? [node.init] : [] };
  if (node.type === "AssignmentExpression") return { target: node.left, values: [node.right] };
  if (node.type === "ForOfStatement" && node.left.type === "VariableDeclaration")
    return { target: node.left.declarations[0]?.id, values: [node.right] };
  if (node.type !== "CallExpression" || node.callee.type !== "MemberExpression") return undefined;
  const [list, [callback]] = [node.callee.object, node.arguments];
  if (/^(push|unshift)$/.test(nameOf(node.callee))) return { target: list, values: node.arguments };
  return isFunctionNode(callback) ? { target: callback.params[0], values: [list] } : undefined;
}

export function opensIn(func: unknown): ToolInfo["opens"] {
  const { root, nodes = [] } = syntaxOf(func) ?? {};
  const given = new Set([PARAMETER, ...(root?.params ?? []).flatMap((param) => variablesIn(param).flat())]);
  // A list's length, as in a numbered placeholder, holds none of its text.
  const usedForLength = nodes.flatMap((node) =>
    node.type === "MemberExpression" && nameOf(node) === "length" ? [node.object] : [],
  );
  const names = nodes.filter((node) => !usedForLength.some((list) => list === node));
  const usesGiven = ({ start, end }: AnyNode): boolean =>
    names.some((node) => node.type === "Identifier" && node.start >= start && node.end <= end && given.has(node.name));
  const writes = nodes.flatMap((node) => writeIn(node) ?? []);
  // In a loop, a write may use a variable that a later one fills.
  for (let known = 0; known < given.size; ) {
    known = given.size;
    for (const { target, values } of writes)
      if (target && values.some(usesGiven)) for (const [name] of variablesIn(target)) given.add(name);
  }
  // A query's later arguments are its parameters, which cannot change what it reads.
  const steered = callsIn(func).find(
    (call) => kindOf(call) && call.args.slice(0, kindOf(call) === "command" ? 2 : 1).some(usesGiven),
  );
  return steered && kindOf(steered);
}
