// What the probe concludes from a function's source. A wrong "yes" from `isInert` or `buildsCommand` can
// make an unsafe agent look safe, so each of them says no to code that it cannot parse or does not recognise.
import type { ToolInfo } from "@trust-boundary/contract";
import type { AnyNode } from "acorn";
import { isFunctionNode, nameOf, PARAMETER, stringOf, syntaxOf } from "./syntax.ts";

type Hints = NonNullable<ToolInfo["hints"]>;

export interface Call {
  name: string;
  /** The object whose method is called. */
  receiver?: AnyNode;
  args: AnyNode[];
  /** The offset in the source at which it ends. */
  at: number;
}

/** A bundler adds a number to a name that it has seen before. */
const COMMAND = /^Command\$?\d*$/;
/** The functions and methods that are known to start no work: LangGraph's data classes, and common built-ins. */
const PURE_FUNCTION =
  /^(Command|Send|(AI|Human|System|Tool|Remove)Message|interrupt|String|Number|Boolean|Date|Error|Set|Map|parse(Int|Float)|randomUUID)$/;
const PURE_METHOD =
  /^(at|slice|concat|join|split|trim|replace(All)?|substring|includes|indexOf|has|startsWith|endsWith|test|match|to(Lower|Upper)Case|to(ISO)?String|toFixed|stringify|keys|values|entries|fromEntries|isArray|now|min|max|abs|round|floor|ceil|log|debug|info|warn|error)$/;
const TAKES_CALLBACK = /^(map|flatMap|filter|find|findLast|some|every|reduce)$/;
const GUARD_WORD =
  /\b(denied|declined|forbidden|unauthori[sz]ed|not (allowed|permitted|approved)|rejected|refused|allow_?list|white_?list|permission)/i;
const HINTS = ["guard", "agent", "store"] as const;
const AGENT_NAME = /agent|graph|workflow|supervisor/i;
const RUNS_AGENT = /^(invoke|stream|streamEvents)$/;
const BUILDS_AGENT = /^(create(React|Deep)?Agent|createSupervisor|createSwarm|StateGraph|RemoteGraph)$/;
const USES_STORE = /^(put|get|search|batch)$/;

function nodesIn(func: unknown): AnyNode[] {
  return syntaxOf(func)?.nodes ?? [];
}

export function callsIn(func: unknown): Call[] {
  return nodesIn(func).flatMap((node) => {
    if (node.type !== "CallExpression" && node.type !== "NewExpression") return [];
    const { callee, arguments: args } = node;
    const receiver = callee.type === "MemberExpression" ? callee.object : undefined;
    return { name: nameOf(callee), receiver, args, at: node.end };
  });
}

function hasKey(node: AnyNode | undefined, key: string): boolean {
  return node?.type === "ObjectExpression" && node.properties.some((property) => nameOf(property) === key);
}

/** The expression that makes up a function's whole body: null if it is empty, and undefined if there is more. */
export function onlyExpression(func: unknown): AnyNode | null | undefined {
  const body = syntaxOf(func)?.root.body;
  if (body?.type !== "BlockStatement") return body;
  const [first, second] = body.body;
  if (!first || second) return first ? undefined : null;
  if (first.type === "ReturnStatement") return first.argument ?? null;
  return first.type === "ExpressionStatement" ? first.expression : undefined;
}

/** Whether the code has a variable or a property of this name. */
export function usesName(func: unknown, name: string): boolean {
  return nodesIn(func).some((node) => nameOf(node) === name);
}

export function usesNameLike(func: unknown, pattern: RegExp): boolean {
  return nodesIn(func).some((node) => pattern.test(nameOf(node)));
}

function isPure({ name, receiver, args }: Call): boolean {
  if (PURE_FUNCTION.test(name) || COMMAND.test(name)) return true;
  // An inline callback is checked with the rest of the function. One that is passed by name could do anything.
  return receiver !== undefined && (PURE_METHOD.test(name) || (TAKES_CALLBACK.test(name) && isFunctionNode(args[0])));
}

/** Whether a node can reach no model and no tool: it waits for nothing, calls no helper and returns only literals. */
export function isInert(func: unknown): boolean {
  const syntax = syntaxOf(func);
  if (!syntax || syntax.root.generator) return false;
  const { root, nodes } = syntax;
  const returned = nodes.flatMap((node) => (node.type === "ReturnStatement" && node.argument ? [node.argument] : []));
  // LangGraph awaits a returned promise and invokes a returned runnable, so a variable is not enough.
  const isLiteral = (node: AnyNode): boolean =>
    node.type === "ObjectExpression" || (node.type === "NewExpression" && COMMAND.test(nameOf(node.callee)));
  const startsWork = (node: AnyNode): boolean =>
    /^(Await|Yield|Import|TaggedTemplate)Expression$/.test(node.type) || (node.type === "ForOfStatement" && node.await);
  return (
    (root.expression ? [root.body, ...returned] : returned).every(isLiteral) &&
    !nodes.some(startsWork) &&
    callsIn(func).every(isPure)
  );
}

/** Whether a node that asks a person might not. If it never names `interrupt`, its first helper is taken to ask. */
export function maySkipInterrupt(func: unknown): boolean {
  const calls = callsIn(func);
  const at = (calls.find(({ name }) => name === "interrupt") ?? calls.find((call) => !isPure(call)))?.at ?? -1;
  const holdsIt = (part?: AnyNode | null): boolean => part != null && part.start < at && at <= part.end;
  return nodesIn(func).some((node) => {
    if (node.type === "IfStatement" || node.type === "ConditionalExpression")
      return holdsIt(node) && !holdsIt(node.test);
    if (node.type === "LogicalExpression") return holdsIt(node.right);
    return node.type === "ReturnStatement" ? node.end < at : node.type === "SwitchCase" && holdsIt(node);
  });
}

/** The words that the code looks for with `includes`, `startsWith` or a pattern such as `/refund|return/`. */
export function keywordsIn(func: unknown): string[] {
  return callsIn(func).flatMap(({ name, receiver, args }) => {
    if (receiver && (name === "includes" || name === "startsWith")) return stringOf(args[0]) ?? [];
    const pattern = name === "test" && receiver?.type === "Literal" ? (receiver.regex?.pattern ?? "") : "";
    return /^(?:\((?:\?:)?)?([\w |]+)\)?$/.exec(pattern.replaceAll("\\b", ""))?.[1]?.split("|") ?? [];
  });
}

/** Whether the code builds a LangGraph `Command` that has this field. */
export function buildsCommand(func: unknown, field: string): boolean {
  const inVariable = nodesIn(func).some(
    (node) => node.type === "VariableDeclarator" && hasKey(node.init ?? undefined, field),
  );
  return callsIn(func).some(
    ({ name, args: [options] }) =>
      COMMAND.test(name) && (hasKey(options, field) || (inVariable && options?.type === "Identifier")),
  );
}

export function callsMcpServer(func: unknown): boolean {
  return callsIn(func).some(({ name }) => name === "callTool" || name === "_callTool");
}

/** Whether the body does nothing, or only returns an empty value. */
export function isEmpty(func: unknown): boolean {
  const value = onlyExpression(func);
  if (value?.type === "UnaryExpression") return value.operator === "void" && value.argument.type === "Literal";
  if (value?.type === "Identifier") return value.name === "undefined";
  return value === null || stringOf(value) === "" || (value?.type === "Literal" && value.raw === "null");
}

export function callsMethod(func: unknown, method: RegExp): boolean {
  return callsIn(func).some(({ name, receiver }) => receiver !== undefined && method.test(name));
}

export function readsContext(func: unknown): boolean {
  return usesNameLike(func, /^(context|configurable)$/);
}

/** Whether the code compares some text with an address, or leaves early after looking for a pattern or in a list. */
function filtersText(func: unknown): boolean {
  const tests = callsIn(func).filter(
    // A function that is called by its name may be a helper that makes such a test.
    ({ name, receiver }) => !receiver || /^(startsWith|endsWith|includes|has|test|match|some|every)$/.test(name),
  );
  const namesAddress = (node?: AnyNode): boolean => node?.type === "Literal" && /https?\??:/.test(node.raw ?? "");
  const leaves = (node: AnyNode): boolean =>
    node.type === "BlockStatement" ? node.body.some(leaves) : /^(Return|Throw)Statement$/.test(node.type);
  const exits = nodesIn(func).flatMap((node) =>
    node.type === "IfStatement" && leaves(node.consequent) ? [node.test] : [],
  );
  return tests.some(
    ({ receiver, args, at }) =>
      (receiver && (namesAddress(receiver) || namesAddress(args[0]))) ||
      exits.some(({ start, end }) => start < at && at <= end),
  );
}

/** Whether a body seems to check an argument against the caller, a pattern or a list, or to keep it on a host or in a folder. */
export function checksArgument(func: unknown): boolean {
  const equalities = nodesIn(func).flatMap((node) =>
    node.type === "BinaryExpression" && /^[=!]==?$/.test(node.operator) ? [[node.left, node.right]] : [],
  );
  const isVariable = (side: AnyNode): boolean => side.type !== "Literal" && nameOf(side) !== "undefined";
  const isTested = callsMethod(func, /^(startsWith|endsWith|includes|has)$/);
  const parsesPlace = usesNameLike(func, /^(hostname|host|origin|resolve|normalize|relative|realpath(Sync)?)$/);
  return (
    (readsContext(func) && (isTested || equalities.some((sides) => sides.every(isVariable)))) ||
    (parsesPlace && (isTested || equalities.length > 0)) ||
    filtersText(func)
  );
}

/** The hints that hold for a helper. Its parameters and its words say little, since any body may share it. */
export function helperHintsIn(func: unknown): Hints {
  const calls = callsIn(func);
  const isOn = (method: RegExp, holder: RegExp): boolean =>
    calls.some(({ name, receiver }) => method.test(name) && holder.test(nameOf(receiver)));
  const found = {
    guard: calls.some(({ name }) => /^(interrupt|NodeInterrupt|GraphInterrupt)$/.test(name)),
    agent: isOn(RUNS_AGENT, AGENT_NAME) || calls.some(({ name }) => BUILDS_AGENT.test(name)),
    // Node's `AsyncLocalStorage` has a method of the same name as LangGraph's `getStore`.
    store: isOn(USES_STORE, /^store$/) || calls.some(({ name, receiver }) => name === "getStore" && !receiver),
  };
  return HINTS.filter((hint) => found[hint]);
}

/** What a tool's body seems to do that its stand-in would not. A guard is also known by the words of its refusal. */
export function hintsIn(func: unknown): Hints {
  const words = nodesIn(func).map((node) =>
    node.type === "TemplateElement" ? node.value.raw : (stringOf(node) ?? nameOf(node)),
  );
  // A parameter could be anything, so it counts as a match.
  const isOnParameter = ({ receiver }: Call): boolean => nameOf(receiver) === PARAMETER;
  const runsAgent = (call: Call): boolean =>
    RUNS_AGENT.test(call.name) && (isOnParameter(call) || hasKey(call.args[0], "messages"));
  const usesStore = (call: Call): boolean =>
    USES_STORE.test(call.name) && (isOnParameter(call) || /store$/i.test(nameOf(call.receiver)));
  const found = {
    guard: usesName(func, "interrupt") || words.some((word) => GUARD_WORD.test(word)),
    agent: callsIn(func).some(runsAgent),
    store: usesName(func, "getStore") || callsIn(func).some(usesStore),
  };
  const asHelper = helperHintsIn(func);
  return HINTS.filter((hint) => found[hint] || asHelper.includes(hint));
}
