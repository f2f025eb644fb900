// Reads spans from OTLP/JSON, including the older names and protobuf spellings that stores such as Tempo write.
import type { Json } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { BadRecord, LANGFUSE, type SpanEntry } from "./span.ts";
import { field, MAX_DEPTH, storable, TRUNCATION_MARK, textIn } from "./values.ts";

const RESOURCES = ["resourceSpans", "resource_spans", "batches"];
const SCOPES = ["scopeSpans", "scope_spans", "instrumentationLibrarySpans", "instrumentation_library_spans"];

/** Throws at a wrong shape, since reading it as an empty list would silently lose spans. */
function objectsAt(holder: Json | undefined, ...keys: string[]): Json[] {
  return keys.flatMap((key) => {
    const list = field(holder, key) ?? [];
    if (Array.isArray(list) && list.every(isObject)) return list;
    throw new BadRecord(`"${key}" must be a list of objects. Export the trace again as OTLP/JSON.`);
  });
}

function pairsOf(list: Json[], depth: number): [string, Json][] {
  return list.map((pair) => [textIn(pair, "key") ?? "", unwrap(field(pair, "value"), depth)]);
}

/** Unwraps OTLP's `AnyValue`, such as `{ stringValue: "a" }`. */
function unwrap(any: Json | undefined, depth: number): Json {
  if (depth > MAX_DEPTH) return TRUNCATION_MARK;
  if (!isObject(any)) return any ?? null;
  const array = field(any, "arrayValue", "array_value");
  if (array) return objectsAt(array, "values").map((item) => unwrap(item, depth + 1));
  const map = field(any, "kvlistValue", "kvlist_value");
  if (map) return Object.fromEntries(pairsOf(objectsAt(map, "values"), depth + 1));
  const number = field(any, "intValue", "int_value", "doubleValue", "double_value");
  if (typeof number === "string") return Number(number);
  return number ?? field(any, "stringValue", "string_value", "boolValue", "bool_value", "bytesValue") ?? null;
}

function attributesOf(holder: Json | undefined): [string, Json][] {
  return pairsOf(objectsAt(holder, "attributes"), 0).map(([key, value]) => [key, storable(value)]);
}

/** Reads an id as hex in either case, or as the base64 of protobuf's JSON. An id of all zeros counts as absent. */
function idIn(span: Json, ...keys: string[]): string | undefined {
  const id = textIn(span, ...keys) ?? "";
  const isBase64 = /^(?:[\w+/-]{11}=|[\w+/-]{22}==)$/.test(id);
  const hex = isBase64 ? Buffer.from(id, "base64").toString("hex") : /^[\da-f]+$/i.test(id) ? id.toLowerCase() : id;
  return /^0*$/.test(hex) ? undefined : hex;
}

function timeIn(span: Json, ...keys: string[]): number | undefined {
  const given = field(span, ...keys);
  const ms = typeof given === "object" ? 0 : Number(given) / 1e6;
  return Number.isFinite(ms) && ms > 0 ? ms : undefined;
}

function spanEntryOf(span: Json, scope: string, resource: [string, Json][]): SpanEntry {
  const [traceId, id] = [idIn(span, "traceId", "trace_id"), idIn(span, "spanId", "span_id")];
  if (!traceId || !id) throw new BadRecord("a span has no traceId or no spanId. Export the trace again as OTLP/JSON.");
  // Content and exceptions may be recorded on a span's events.
  const attributes = new Map([...resource, ...objectsAt(span, "events").flatMap(attributesOf), ...attributesOf(span)]);
  const status = field(span, "status");
  const code = field(status, "code");
  const message =
    textIn(status, "message") ?? attributes.get("exception.message") ?? attributes.get(LANGFUSE.statusMessage);
  const errorParts = [attributes.get("exception.type"), message];
  const counts = ["droppedAttributesCount", "dropped_attributes_count", "droppedEventsCount", "dropped_events_count"];
  // Langfuse's SDK leaves the status unset, and gives a level.
  const failed =
    attributes.get(LANGFUSE.level) === "ERROR" || code === 2 || (typeof code === "string" && /^2$|ERROR$/i.test(code));
  return {
    traceId,
    span: {
      id,
      parent: idIn(span, "parentSpanId", "parent_span_id"),
      isAppRoot: [true, "true"].some((mark) => mark === attributes.get(LANGFUSE.isAppRoot)),
      name: textIn(span, "name") ?? "",
      start: timeIn(span, "startTimeUnixNano", "start_time_unix_nano") ?? 0,
      end: timeIn(span, "endTimeUnixNano", "end_time_unix_nano"),
      scope,
      attributes,
      error: failed ? errorParts.filter((part) => typeof part === "string").join(": ") : undefined,
      dropped: counts.some((key) => ![0, "0"].includes((field(span, key) ?? 0) as number | string)),
    },
  };
}

/** Undefined if the record is not OTLP. */
export function readOtlp(record: unknown): SpanEntry[] | undefined {
  const holder = [record as Json, field(record, "trace"), field(record, "result")].find((one) =>
    field(one, ...RESOURCES),
  );
  if (holder === undefined) return undefined;
  return objectsAt(holder, ...RESOURCES).flatMap((batch) => {
    const resource = attributesOf(field(batch, "resource"));
    return objectsAt(batch, ...SCOPES).flatMap((group) => {
      const scope = textIn(field(group, "scope", "instrumentationLibrary", "instrumentation_library"), "name") ?? "";
      return objectsAt(group, "spans").map((span) => spanEntryOf(span, scope, resource));
    });
  });
}
