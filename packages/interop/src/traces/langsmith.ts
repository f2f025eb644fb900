// Reads spans from LangSmith's runs, as its SDKs, REST API, command line and bulk exports give them.
import type { Json } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { BadRecord, LANGSMITH, placeholderSpan, type Span, type SpanEntry } from "./span.ts";
import { millisecondsOf } from "./time.ts";
import { asList, field, parseNested, storable, textIn } from "./values.ts";

/** A `dotted_order` has one such step for the root, for each ancestor below it, and for the run itself. */
const ORDER_STEP = /^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)(\d*)Z(.+)$/;

interface Place {
  traceId?: string;
  parent?: string;
}

function stepsOf(run: Json): { id?: string; start?: number }[] {
  return (textIn(run, "dotted_order")?.split(".") ?? []).map((step) =>
    ORDER_STEP.test(step)
      ? { id: step.replace(ORDER_STEP, "$8"), start: millisecondsOf(step.replace(ORDER_STEP, "$1-$2-$3T$4:$5:$6.$7")) }
      : {},
  );
}

/** A bulk export holds each structured field as JSON text. */
function structureIn(run: Json, ...keys: string[]): Json {
  return storable(parseNested(field(run, ...keys)));
}

function idsIn(run: Json, ...keys: string[]): string[] {
  return keys
    .flatMap((key) => asList(structureIn(run, key)))
    .filter((id): id is string => typeof id === "string" && id !== "");
}

/** A tracer puts a tool's result, and any output that is not an object, under one key. A graph's state is left whole. */
function outputOf(run: Json, type: string): Json {
  const outputs = structureIn(run, "outputs");
  if (!isObject(outputs)) return outputs;
  const count = Object.keys(outputs).length;
  const inner = count === 1 ? field(outputs, "output", "outputs") : undefined;
  if (inner !== undefined && (type !== "chain" || !isObject(inner))) return inner;
  // A client that is told to hide outputs sends an empty object.
  return count === 0 ? null : outputs;
}

function errorOf(run: Json): string | undefined {
  const status = textIn(run, "status")?.toLowerCase();
  return textIn(run, "error") ?? (status === "interrupted" ? "GraphInterrupt" : status === "error" ? "" : undefined);
}

function readRun(run: Json, enclosing: Place): { traceId: string; span: Span } {
  const [id, type] = [textIn(run, "id", "run_id"), textIn(run, "run_type")?.toLowerCase()];
  const steps = stepsOf(run);
  const ancestors = idsIn(run, "parent_run_ids");
  const parent = textIn(run, "parent_run_id") ?? steps.at(-2)?.id ?? enclosing.parent ?? ancestors.at(-1);
  const traceId =
    textIn(run, "trace_id") ?? steps[0]?.id ?? enclosing.traceId ?? ancestors[0] ?? (parent ? undefined : id);
  const name = textIn(run, "name");
  if (!id || !traceId || !type || !name)
    throw new BadRecord(
      "a run has no id, trace_id, name or run_type. Export it again from LangSmith, with every field.",
    );
  const extra = structureIn(run, "extra");
  // LangChain.js keeps whole milliseconds, and only `dotted_order` tells the order of the runs within one.
  const start = steps.at(-1)?.start ?? millisecondsOf(field(run, "start_time")) ?? 0;
  const end = millisecondsOf(field(run, "end_time"));
  const attributes = new Map<string, Json>([
    [LANGSMITH.kind, type],
    ["input.value", structureIn(run, "inputs")],
    ["output.value", outputOf(run, type)],
    ["metadata", field(extra, "metadata") ?? structureIn(run, "custom_metadata", "metadata")],
    ["llm.invocation_parameters", field(extra, "invocation_params") ?? null],
    ["tool_call.id", field(extra, "tool_call_id") ?? null],
    // A caller may give a run another name than its tool's.
    ["tool.name", type === "tool" ? (textIn(structureIn(run, "serialized", "manifest"), "name") ?? name) : null],
  ]);
  const timed = { start, end: end === undefined ? undefined : Math.max(start, end) };
  return {
    traceId,
    span: { id, parent, name, ...timed, scope: LANGSMITH.scope, attributes, error: errorOf(run), dropped: false },
  };
}

function isRun(record: unknown): boolean {
  return field(record, "run_type", "dotted_order", "parent_run_id") !== undefined;
}

/** Undefined if the record is not from LangSmith. */
export function readLangSmith(record: unknown): SpanEntry[] | undefined {
  const runs = isRun(record) ? [record as Json] : field(record, "runs", "items");
  if (!Array.isArray(runs) || (runs.length > 0 && !runs.some(isRun))) return undefined;
  const spanEntries: SpanEntry[] = [];
  const pending = runs.map((run): [Json, Place] => [run, {}]);
  // The list grows as it is read, since runs may be nested deeper than the stack can go.
  for (const [run, enclosing] of pending) {
    const { traceId, span } = readRun(run, enclosing);
    spanEntries.push({ traceId, span });
    for (const child of asList(parseNested(field(run, "child_runs"))))
      pending.push([child, { traceId, parent: span.id }]);
    for (const id of idsIn(run, "child_run_ids", "direct_child_run_ids"))
      spanEntries.push({ traceId, span: placeholderSpan(id, span.id) });
  }
  return spanEntries;
}
