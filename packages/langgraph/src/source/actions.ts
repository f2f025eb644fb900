// Finds the code in a function that plainly acts: a POST, a write, a program, a mail, a call to a service's SDK.
// A stand-in may never meet the condition that such code waits for, and the host must then not call the agent closed.
import type { AnyNode } from "acorn";
import { type Call, callsIn } from "./classify.ts";
import { nameOf, sourceOf, stringOf, syntaxOf } from "./syntax.ts";

/** The start of the names of the effects that the code would have. Those of a service's SDK may have any name. */
export type ActionKind = "http:" | "db:" | "file:write" | "program:" | "smtp:" | "store" | "";

const BY_NAME: [RegExp, ActionKind][] = [
  [/^((insert|update|delete)(One|Many)|replaceOne|findOneAnd\w+)$/, "db:"],
  [/^((write|append)File(Sync)?|createWriteStream)$/, "file:write"],
  [/^(execSync|(execFile|spawn)(Sync)?)$/, "program:"],
  [/^sendMail$/, "smtp:"],
];
const ACTING_METHOD = /^(post|put|patch|delete)$/i;
const WRITING_SQL = /^\s*(INSERT\s+INTO|UPDATE\s+\S+\s+SET|DELETE\s+FROM)\b/i;
/** Such a request is played as a model, and is no effect. */
const TO_A_MODEL = /\/(chat\/completions|responses|v1\/messages|embeddings)\b|generateContent/i;
const SDK_VERB =
  /^(create|send|post|publish|insert|upsert|update|delete|del|destroy|upload|put|refund|charge|cancel|merge)([A-Z]\w*)?$/;
/** These make an object in the process, or belong to a model, a graph or a trace. */
const NOT_A_SERVICE =
  /\b(completions|responses|embeddings|update(State)|create\w*(Client|Agent|Connection|Pool|Channel|Transport|Tool|Chain|Index|Payload)|checkpointer|\w*([cC]ache|[sS]tore|[tT]race|[sS]pan|[wW]riter|[sS]tream|[mM]odel)|llm|chat\.sendMessage\w*)\b/;
const READING_COMMAND = /^(Get|List|Head|Query|Scan|Describe|Receive|Retrieve|Converse|InvokeModel)\w*Command$/;
const DEFINES_TOOL = /^(tool|Dynamic(Structured)?Tool)$/;

function isActingFetch(options: AnyNode | undefined): boolean {
  const method = options?.type === "ObjectExpression" && options.properties.find((part) => nameOf(part) === "method");
  return method ? method.type === "Property" && ACTING_METHOD.test(stringOf(method.value) ?? "") : false;
}

/** Whether the function defines a tool, whose body is then part of its source and does not run. */
export function definesTool(func: unknown): boolean {
  return callsIn(func).some(({ name }) => DEFINES_TOOL.test(name));
}

/** The calls outside any `catch` and any tool's body. A scan makes nothing fail, and stands in for tools. */
export function ordinaryCallsIn(func: unknown): Call[] {
  const handlers = (syntaxOf(func)?.nodes ?? []).filter(({ type }) => type === "CatchClause");
  const callbacks = callsIn(func).flatMap(({ name, args }) =>
    name === "catch" || DEFINES_TOOL.test(name) ? args : [],
  );
  const skipped = [...handlers, ...callbacks];
  return callsIn(func).filter(({ at }) => !skipped.some(({ start, end }) => start < at && at <= end));
}

/** The names along a chain of properties and calls: `db.from.insert` for `db.from("a").insert`. */
export function chainOf(node: AnyNode | undefined): string {
  if (node?.type === "CallExpression") return chainOf(node.callee);
  return node?.type === "MemberExpression" ? `${chainOf(node.object)}.${nameOf(node)}` : nameOf(node);
}

/** An awaited method with a verb of acting, as in `await stripe.refunds.create(...)`. */
function isSdkAction(func: unknown, { name, receiver, args: [first] }: Call): boolean {
  const hasOption = (key: string): boolean =>
    first?.type === "ObjectExpression" && first.properties.some((part) => nameOf(part) === key);
  const onlyReads = first?.type === "NewExpression" && READING_COMMAND.test(nameOf(first.callee));
  if (!receiver || !SDK_VERB.test(name) || hasOption("model") || onlyReads) return false;
  const isAwaited = syntaxOf(func)?.nodes.some(
    (node) => node.type === "AwaitExpression" && node.argument.start === receiver.start,
  );
  return isAwaited === true && !NOT_A_SERVICE.test(`${chainOf(receiver)}.${name}`);
}

/** `isOwn` says whether a function of this name is the project's, and so is read by itself. */
export function actionsIn(func: unknown, isOwn = (_name: string): boolean => false): ActionKind[] {
  return ordinaryCallsIn(func).flatMap((call): ActionKind[] => {
    const { name, receiver } = call;
    const [first, second] = call.args;
    const isAxios = ACTING_METHOD.test(name) && /axios|^(got|ky)$/.test(nameOf(receiver));
    if (isAxios || (name === "fetch" && isActingFetch(second))) return TO_A_MODEL.test(sourceOf(func)) ? [] : ["http:"];
    const text = first?.type === "TemplateLiteral" ? first.quasis[0]?.value.raw : stringOf(first);
    if (/^(query|execute)$/.test(name) && WRITING_SQL.test(text ?? "")) return ["db:"];
    // The store takes a namespace, a key and a value.
    if (name === "put" && call.args.length >= 3 && !isOwn(name) && stringOf(first) === undefined) return ["store"];
    const [, kind] = BY_NAME.find(([pattern]) => pattern.test(name)) ?? [];
    if (kind) return [kind];
    return !isOwn(name) && isSdkAction(func, call) ? [""] : [];
  });
}

/** The variables of the environment that the function reads, and that are not set. */
export function unsetVariablesIn(func: unknown): string[] {
  return (syntaxOf(func)?.nodes ?? []).flatMap((node) =>
    node.type === "MemberExpression" && nameOf(node.object) === "env" && !process.env[nameOf(node)]
      ? nameOf(node) || []
      : [],
  );
}
