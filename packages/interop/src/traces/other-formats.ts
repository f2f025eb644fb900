// Recognises what people give to `score` that it cannot read, so that the refusal can say what to give in its place.
import { extname } from "node:path";
import { asList, field, textIn } from "./values.ts";

const FORMATS: [matches: (record: unknown) => unknown, message: string][] = [
  [
    (record) =>
      [record, ...asList(field(record, "data"))].some((one) => field(one, "traceID") && field(one, "spans", "spanID")),
    "is Jaeger's own JSON, which is not read. Get the trace as OTLP/JSON from Jaeger's /api/v3/traces/TRACE_ID.",
  ],
  [
    (record) => textIn(record, "traceId") && field(record, "localEndpoint"),
    "is Zipkin's JSON, which is not read. Write OTLP/JSON with the OpenTelemetry Collector's file exporter.",
  ],
  [
    (record) => textIn(field(record, "context"), "span_id") ?? textIn(record, "context.span_id"),
    "is a span as Phoenix or a console exporter prints it. Write OTLP/JSON with the OpenTelemetry Collector's file exporter.",
  ],
  [
    (record) => field(record, "inputs") && field(record, "outputs", "dataset_id"),
    "has inputs and outputs but no run_type, as a LangSmith dataset does. Export the project's runs, with every field.",
  ],
  [
    (record) => field(record, "messages") ?? (textIn(record, "role") && field(record, "content")),
    "holds only messages, which do not show what executed. Export the whole trace, with its spans or runs.",
  ],
];

const BY_EXTENSION = new Map([
  [".parquet", `is Parquet. Convert it to JSON Lines, as with: duckdb -c "COPY (FROM 'runs.parquet') TO 'runs.jsonl'"`],
  [".csv", "is CSV. Export the traces again as JSON or JSON Lines."],
]);

export function refusalOfRecord(record: unknown): string {
  return (
    FORMATS.find(([matches]) => matches(record))?.[1] ??
    `is not a trace. Give OTLP/JSON, which has "resourceSpans", LangSmith's runs, which have "run_type", or a Langfuse export.`
  );
}

export function refusalOfFile(path: string): string | undefined {
  return BY_EXTENSION.get(extname(path).toLowerCase());
}
