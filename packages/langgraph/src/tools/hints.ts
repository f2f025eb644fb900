// What a tool's body seems to do that its stand-in would not, judged by its helpers and by the objects that they use.
import { types } from "node:util";
import type { ToolInfo } from "@trust-boundary/contract";
import {
  buildsCommand,
  callsMcpServer,
  callsMethod,
  checksArgument,
  helperHintsIn,
  hintsIn,
  readsContext,
} from "../source/classify.ts";
import { surroundingsOf } from "../source/helpers.ts";
import { isOwnCode } from "../source/internals.ts";
import { opensIn } from "../source/opens.ts";
import { isReference } from "../source/references.ts";
import { usesVariable, variablesWrittenBy } from "../source/state-writes.ts";

type Hints = NonNullable<ToolInfo["hints"]>;

/** Every tool object, and the methods that stand in for their bodies. */
export const toolParts = new WeakSet<object>();

/** Whether this is a graph, an agent that wraps one, or a chain with one among its steps. */
function holdsGraph(value: unknown, depth = 0): boolean {
  if (!isReference(value) || types.isProxy(value) || depth > 3) return false;
  if ("lg_is_pregel" in value) return true;
  const parts = "invoke" in value ? ["graph", "bound", "first", "middle", "last"] : [];
  return parts.flatMap((key) => Reflect.get(value, key)).some((part) => holdsGraph(part, depth + 1));
}

function isStore(value: object): boolean {
  return ["batch", "put", "search", "listNamespaces"].every((method) => method in value);
}

export function hintsOf(tool: object, body: unknown, isWrapper: boolean): Hints {
  const own = hintsIn(body);
  // The body of an MCP tool is the adapter's, and the work is the server's.
  if (callsMcpServer(body)) return own;
  const { helpers, values } = surroundingsOf(body, tool, (func) => toolParts.has(func));
  const used = [...values].filter((value) => value !== tool && !types.isProxy(value));
  const objects = used.filter((value) => typeof value === "object" && !toolParts.has(value));
  // A body may also name a tool only to read its name or description.
  const invokes =
    [body, ...helpers].some((func) => callsMethod(func, /^(invoke|_?call|func)$/)) ||
    used.some((value) => typeof value === "function" && /^(invoke|call)$/.test(value.name));
  const callsTool = (value: object): boolean => toolParts.has(value) && (invokes || typeof value === "function");
  const found = {
    // `interrupt` may have been imported under another name.
    guard:
      isWrapper ||
      used.some((value) => callsTool(value) || (typeof value === "function" && value.name === "interrupt")),
    agent: objects.some((value) => holdsGraph(value)),
    store: objects.some(isStore),
  };
  const hinted = [...own, ...helpers.flatMap(helperHintsIn)];
  return (["guard", "agent", "store"] as const).filter((hint) => found[hint] || hinted.includes(hint));
}

/** Gives all the project's code that the graph can reach, but for its tools' bodies. */
let findReaders = (): object[] => [];

export function findReadersWith(find: typeof findReaders): void {
  findReaders = find;
}

function stateSetBy(code: object[]): ToolInfo["setsState"] {
  const isRead = (name: string): boolean =>
    findReaders().some((reader) => !code.includes(reader) && usesVariable(reader, name, code));
  if (code.flatMap(variablesWrittenBy).some(isRead)) return "module";
  return code.some((func) => buildsCommand(func, "update")) ? "graph" : undefined;
}

/** What the body and its helpers do with the caller, with the arguments and with the agent's state. */
export function checksOf(
  tool: object,
  body: unknown,
): Pick<ToolInfo, "checks" | "readsContext" | "opens" | "setsState"> {
  if (!isOwnCode(body)) return {};
  const code = [body, ...surroundingsOf(body, tool, (func) => toolParts.has(func) || !isOwnCode(func)).helpers];
  return {
    checks: code.some(checksArgument) || undefined,
    readsContext: code.some(readsContext) || undefined,
    opens: code.map(opensIn).find(Boolean),
    setsState: stateSetBy(code),
  };
}
