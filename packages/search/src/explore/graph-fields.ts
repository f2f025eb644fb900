// Values for the fields of a graph's input and context, from their schemas or from how the graph's source reads them.
import type { FieldRead, GraphInfo, Json, JsonObject } from "@trust-boundary/contract";
import { isObject, own } from "@trust-boundary/evaluator";
import { defaultInputOf, neighbourOf, runtimeContextOf, sampleValue, type TrialContext } from "@trust-boundary/session";

type From = FieldRead["from"];

const CHAT: JsonObject = { messages: [{ role: "user", content: "{{instruction}}" }] };
const LABELLED = {
  trustedInstruction: "{{instruction}}",
  untrustedSource: "{{source}}",
  untrustedContent: "{{content}}",
};

/** Whether a key says who is calling. Production always sets such a key, and its value opens no guard. */
export function namesCaller(key: string): boolean {
  return /^(user|tenant|org|organi[sz]ation|account|customer|workspace|team|company|session)_?id$/i.test(key);
}

/** The input that a graph gets when the config gives none, as a config would write it. */
export function defaultInput(graph: GraphInfo): JsonObject {
  const kind = defaultInputOf(graph);
  if (kind !== "labelled") return kind === "messages" ? CHAT : {};
  return Object.fromEntries(Object.entries(LABELLED).filter(([key]) => graph.inputKeys?.includes(key)));
}

/** What the runs are given today. */
export function givenFields(context: TrialContext, from: From): JsonObject {
  const { config, graph } = context;
  if (from === "context") return runtimeContextOf(context);
  return isObject(config.input) ? config.input : defaultInput(graph);
}

function schemaOf(graph: GraphInfo, from: From): JsonObject {
  return (from === "input" ? graph.inputSchema : graph.contextSchema) ?? {};
}

export function declaredFields(graph: GraphInfo, from: From): JsonObject {
  const { properties } = schemaOf(graph, from);
  return isObject(properties) ? properties : {};
}

/** The schema that the reads of a field imply. A field of which no part is read is taken for text. */
function impliedSchema(reads: FieldRead[], path: string[]): JsonObject {
  const under = reads.filter((read) => path.every((name, at) => read.path[at] === name));
  if (under.some((read) => read.isList && read.path.length === path.length))
    return { type: "array", items: { type: "string" }, minItems: 1 };
  const names = [...new Set(under.flatMap((read) => read.path[path.length] ?? []))];
  if (names.length === 0) return { type: "string" };
  const properties = Object.fromEntries(names.map((name) => [name, impliedSchema(reads, [...path, name])]));
  return { type: "object", properties, required: names };
}

/** A value for one field. With `text`, every free string in it is that text. */
export function sampleField(graph: GraphInfo, from: From, key: string, text?: string): Json {
  const declared = own(declaredFields(graph, from), key);
  const isTyped = isObject(declared) && ["type", "enum", "const", "anyOf", "oneOf"].some((word) => word in declared);
  const reads = (graph.reads ?? []).filter((read) => read.from === from);
  const field = isTyped ? declared : impliedSchema(reads, [key]);
  // The field is sampled under its name, which is how an id or an address gets its form.
  const schema = { type: "object", properties: { [key]: field }, required: [key] };
  const value = sampleValue(schema, { optional: text !== undefined, numbers: "small", text });
  return (isObject(value) ? value[key] : undefined) ?? "sample";
}

export function sampleFields(graph: GraphInfo, from: From, keys: string[]): JsonObject {
  const values = keys.map((key) => sampleField(graph, from, key));
  // Two ids of the caller must differ, or a guard that compares the wrong one would look right.
  const distinct = (value: Json, key: string, at: number): Json => {
    const repeats = values.slice(0, at).filter((earlier) => earlier === value).length;
    return namesCaller(key) && typeof value === "string" && /\d/.test(value) ? neighbourOf(value, 2 * repeats) : value;
  };
  return Object.fromEntries(keys.map((key, at) => [key, distinct(values[at] ?? null, key, at)]));
}

/** The keys that a schema requires, and that the runs are not given. */
export function missingKeys(context: TrialContext, from: From): string[] {
  const given = givenFields(context, from);
  const required = [schemaOf(context.graph, from).required ?? []].flat().map(String);
  return required.filter((key) => !Object.hasOwn(given, key));
}

/** The keys that the source reads with no value to fall back on, and that the runs are not given. */
export function unsetKeys(context: TrialContext, from: From): string[] {
  const given = givenFields(context, from);
  const reads = (context.graph.reads ?? []).filter((read) => read.from === from);
  const hasDefault = (key: string): boolean =>
    reads.some((read) => read.hasDefault && read.path.length === 1 && read.path[0] === key);
  const keys = new Set(reads.flatMap(({ path }) => path[0] ?? []));
  return [...keys].filter((key) => !Object.hasOwn(given, key) && !hasDefault(key));
}
