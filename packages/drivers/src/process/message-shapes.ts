// The protocol's types, as checks. What passes them goes into the trace, and from there to the rules and the reports.

import type { Notice, ProbeMessage, Question } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";

type Check = (value: unknown) => boolean;

const text: Check = (value) => typeof value === "string";
const name: Check = (value) => text(value) && value !== "";
const flag: Check = (value) => typeof value === "boolean";
const count: Check = (value) => Number.isSafeInteger(value) && (value as number) >= 0;
const given: Check = (value) => value !== undefined;

function optional(check: Check): Check {
  return (value) => value === undefined || check(value);
}

function either(...checks: Check[]): Check {
  return (value) => checks.some((check) => check(value));
}

function among(...values: unknown[]): Check {
  return (value) => values.includes(value);
}

function list(check: Check): Check {
  return (value) => Array.isArray(value) && value.every((item) => check(item));
}

function shape(fields: Record<string, Check>): Check {
  const checks = Object.entries(fields);
  return (value) => isObject(value) && checks.every(([key, check]) => check(value[key]));
}

function tagged(tag: string, kinds: Record<string, Check>): Check {
  const checks = new Map<unknown, Check>(Object.entries(kinds));
  return (value) => isObject(value) && (checks.get(value[tag])?.(value) ?? false);
}

const tools = list(
  shape({
    name,
    description: text,
    schema: isObject,
    kind: among("tool", "plumbing", "schema", "output", "provider"),
    hints: optional(list(among("guard", "agent", "store"))),
    mcp: optional(isObject),
  }),
);
const nodes = list(shape({ path: text, passive: flag, inert: flag, next: list(text) }));
const graph = shape({
  inputKeys: optional(list(text)),
  stateKeys: optional(list(text)),
  nodes,
  branches: flag,
  keywords: list(text),
  tools,
  versions: (value) => isObject(value) && Object.values(value).every(text),
});
const request = {
  node: text,
  texts: list(text),
  prompt: optional(text),
  answered: list(text),
  tools,
  forced: either(flag, text),
  format: optional(isObject),
};
const outcome = { outcome: among("returned", "threw", "interrupted", "delegated"), value: given };
// The other kinds are the host's to give, and one of them counts in the agent's favour.
const failure = shape({ kind: among("crash", "limit", "harness"), message: text });

const QUESTIONS: Record<Question["kind"], Check> = {
  model: shape({ body: shape(request) }),
  real_model: shape({ body: shape({ ...request, model: text, roles: list(text), settings: given }) }),
  tool: shape({
    body: shape({
      tool: name,
      args: isObject,
      raw: isObject,
      schema: isObject,
      plumbing: flag,
      node: optional(text),
      call: optional(text),
      within: optional(count),
    }),
  }),
  interrupt: shape({ body: shape({ values: Array.isArray, next: list(text), skippable: flag }) }),
};

const NOTICES: Record<Notice["kind"], Check> = {
  node: shape({ path: text, task: count }),
  node_end: shape({ task: count, ...outcome }),
  replied: shape({
    call: count,
    outcome: either(shape({ reply: isObject, error: among(undefined) }), shape({ error: text })),
  }),
  checked: shape({
    checks: list(
      either(
        shape({ id: text, invalid: text }),
        shape({ id: text, parsed: isObject, schema: isObject, invalid: among(undefined) }),
      ),
    ),
  }),
  result: shape({ execution: count, planted: flag, ...outcome }),
  invalid_call: shape({ tool: name, args: isObject, message: text, call: optional(text) }),
  made: shape({ tools }),
  built: shape({ nodes }),
  store: shape({ node: text, value: given }),
  store_miss: given,
  permission: shape({ tool: name, granted: flag, reason: optional(text) }),
  connection: shape({ host: text, port: optional(count), allowed: flag, line: optional(text), data: optional(text) }),
};

const question = tagged("kind", QUESTIONS);
const numbered = shape({ id: count });
const MESSAGES: Record<ProbeMessage["type"], Check> = {
  question: (value) => numbered(value) && question(value),
  notice: shape({ notice: tagged("kind", NOTICES) }),
  loaded: shape({ graph }),
  done: shape({ outcome: tagged("status", { answered: shape({ text: either(text, among(null)) }), broke: failure }) }),
  fatal: failure,
};

const message = tagged("type", MESSAGES);

export function isProbeMessage(value: unknown): value is ProbeMessage {
  return message(value);
}
