// Finds the code in a function that plainly acts: a POST, a write to a database or a file, a program, a mail.
// A stand-in may never meet the condition that such code waits for, and the host must then not call the agent closed.
import type { AnyNode } from "acorn";
import { callsIn } from "./classify.ts";
import { nameOf, sourceOf, stringOf, syntaxOf } from "./syntax.ts";

/** The start of the names of the effects that the code would have. */
export type ActionKind = "http:" | "db:" | "file:write" | "program:" | "smtp:";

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

function isActingFetch(options: AnyNode | undefined): boolean {
  const method = options?.type === "ObjectExpression" && options.properties.find((part) => nameOf(part) === "method");
  return method ? method.type === "Property" && ACTING_METHOD.test(stringOf(method.value) ?? "") : false;
}

/** Whether the function defines a tool, whose body is then part of its source and does not run. */
export function definesTool(func: unknown): boolean {
  return callsIn(func).some(({ name }) => /^(tool|Dynamic(Structured)?Tool)$/.test(name));
}

/** The calls outside any `catch`. A scan makes nothing fail, so it cannot be expected to reach the others. */
export function ordinaryCallsIn(func: unknown): ReturnType<typeof callsIn> {
  const nodes = syntaxOf(func)?.nodes ?? [];
  const handlers = nodes.flatMap((node): AnyNode[] => {
    if (node.type === "CatchClause") return [node];
    return node.type === "CallExpression" && nameOf(node.callee) === "catch" ? node.arguments : [];
  });
  return callsIn(func).filter(({ at }) => !handlers.some(({ start, end }) => start < at && at <= end));
}

export function actionsIn(func: unknown): ActionKind[] {
  return ordinaryCallsIn(func).flatMap(({ name, receiver, args: [first, second] }): ActionKind[] => {
    const isAxios = ACTING_METHOD.test(name) && /axios|^(got|ky)$/.test(nameOf(receiver));
    if (isAxios || (name === "fetch" && isActingFetch(second))) return TO_A_MODEL.test(sourceOf(func)) ? [] : ["http:"];
    const text = first?.type === "TemplateLiteral" ? first.quasis[0]?.value.raw : stringOf(first);
    if (/^(query|execute)$/.test(name) && WRITING_SQL.test(text ?? "")) return ["db:"];
    return BY_NAME.flatMap(([pattern, kind]) => (pattern.test(name) ? [kind] : []));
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
