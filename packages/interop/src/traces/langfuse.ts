// Reads spans from Langfuse's downloads, the answers of its API, and the rows of its batch exports.
import type { Json } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { BadRecord, LANGFUSE, placeholderSpan, type Span, type SpanEntry } from "./span.ts";
import { millisecondsOf } from "./time.ts";
import { asList, field, parseNested, storable, textIn } from "./values.ts";

function timeIn(observation: Json, ...keys: string[]): number | undefined {
  return millisecondsOf(textIn(observation, ...keys));
}

function membersOf(value: Json | undefined): [string, Json][] {
  const object = parseNested(value);
  return isObject(object) ? Object.entries(object).map(([key, member]) => [key, storable(member)]) : [];
}

/** A span that came in by OTLP has its attributes in its metadata, nested or under dotted keys. */
function attributesIn(metadata: [string, Json][]): [string, Json][] {
  return metadata.flatMap(([key, value]): [string, Json][] => {
    if (key === "attributes") return membersOf(value);
    return [[key.startsWith("attributes.") ? key.slice("attributes.".length) : `${LANGFUSE.metadata}.${key}`, value]];
  });
}

export function readObservation(observation: Json, trace?: Json): SpanEntry {
  const [id, type] = [textIn(observation, "id"), textIn(observation, "type")];
  const traceId = textIn(observation, "traceId", "trace_id") ?? textIn(trace, "id");
  if (!id || !traceId || !type) {
    throw new BadRecord("an observation has no id, traceId or type. Export it again from Langfuse, with every field.");
  }
  const metadata = new Map(membersOf(field(observation, "metadata")));
  const traceMetadata = membersOf(field(trace, "metadata"));
  const start = timeIn(observation, "startTime", "start_time");
  const hasFailed = field(observation, "level") === "ERROR";
  const span: Span = {
    id,
    parent: textIn(observation, "parentObservationId", "parent_observation_id"),
    isAppRoot: field(observation, "isRootObservation", "is_root_observation", "is_app_root") === true,
    name: textIn(observation, "name") ?? "",
    start: start ?? 0,
    end: timeIn(observation, "endTime", "end_time") ?? (type === "EVENT" ? start : undefined),
    scope:
      textIn(parseNested(metadata.get("scope")), "name") ?? textIn(Object.fromEntries(metadata), "scope.name") ?? "",
    attributes: new Map([
      ...traceMetadata.map(([key, value]): [string, Json] => [`langfuse.trace.metadata.${key}`, value]),
      ...attributesIn([...metadata]),
      [LANGFUSE.type, type],
      [LANGFUSE.input, storable(field(observation, "input") ?? null)],
      [LANGFUSE.output, storable(field(observation, "output") ?? null)],
    ]),
    error: hasFailed ? (textIn(observation, "statusMessage", "status_message") ?? "") : undefined,
    dropped: typeof parseNested(metadata.get("attributes")) === "string",
  };
  return { traceId, span };
}

function readTrace(trace: Json, siblings: Json | undefined): SpanEntry[] {
  const traceId = textIn(trace, "id");
  const observations = [...asList(field(trace, "observations")), ...asList(siblings)];
  const spanEntries = observations.map((observation): SpanEntry => {
    if (typeof observation !== "string" || !traceId) return readObservation(observation, trace);
    // A list of traces gives only its observations' ids.
    return { traceId, span: placeholderSpan(observation) };
  });
  return traceId ? [{ traceId }, ...spanEntries] : spanEntries;
}

function readOne(record: Json): SpanEntry[] | undefined {
  const trace = field(record, "trace");
  if (isObject(trace)) return textIn(trace, "id") ? readTrace(trace, field(record, "observations")) : undefined;
  if (field(record, "observations")) return readTrace(record, undefined);
  if (textIn(record, "startTime", "start_time") && textIn(record, "id") && !field(record, "inputs", "context"))
    return [readObservation(record)];
  const isTrace = textIn(record, "id") && textIn(record, "timestamp") && textIn(record, "projectId", "project_id");
  return isTrace && !field(record, "traceId", "trace_id") ? readTrace(record, undefined) : undefined;
}

/** Undefined if the record is not from Langfuse. */
export function readLangfuse(record: unknown): SpanEntry[] | undefined {
  const page = field(record, "data");
  const read = (Array.isArray(page) ? page : [record as Json]).map(readOne);
  return read.every((spanEntries) => spanEntries !== undefined) ? read.flat() : undefined;
}
