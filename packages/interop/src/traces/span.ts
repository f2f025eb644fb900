import type { Json } from "@trust-boundary/contract";

/** A span from any export format, before its attributes are interpreted. */
export interface Span {
  id: string;
  parent?: string;
  /** The application began here, so the span is a root even if its parent was recorded somewhere else. */
  isAppRoot?: boolean;
  name: string;
  /** Milliseconds since 1970. */
  start: number;
  /** Absent if it had not ended when it was exported. */
  end?: number;
  /** The instrumentation that made it. */
  scope: string;
  attributes: Map<string, Json>;
  error?: string;
  /** The export says that some of the span's attributes or events were left out. */
  dropped: boolean;
}

/** A span with its trace's id. `span` is absent where an export names a trace and holds none of its spans. */
export interface SpanEntry {
  traceId: string;
  span?: Span;
}

/** All the spans that were read of one trace, copies included, and where the trace was first seen. */
export interface Recording {
  id: string;
  spans: Span[];
  file: string;
  line: number;
  /** Present if the trace may have more spans than were read, and says why. */
  incomplete?: string;
}

/** A reader throws this for a bad record, and its caller adds the file and line. */
export class BadRecord extends Error {}

/** Langfuse's attribute names in OTLP. The fields of a Langfuse observation are stored under the same names. */
export const LANGFUSE = {
  type: "langfuse.observation.type",
  input: "langfuse.observation.input",
  output: "langfuse.observation.output",
  metadata: "langfuse.observation.metadata",
  level: "langfuse.observation.level",
  statusMessage: "langfuse.observation.status_message",
  isAppRoot: "langfuse.internal.is_app_root",
} as const;

/** What LangSmith calls itself and a run's type in OTLP. Its exported runs are stored under the same names. */
export const LANGSMITH = { scope: "langsmith", kind: "langsmith.span.kind" } as const;

/** Stands for a span that an export names only by its id. It counts as missing unless another record holds it. */
export function placeholderSpan(id: string, parent?: string): Span {
  return { id, parent, name: "", start: 0, scope: "", attributes: new Map(), dropped: true };
}

/** The values that a span has under any of these keys, in their order. */
export function valuesAt({ attributes }: Span, ...keys: string[]): Json[] {
  return keys.flatMap((key) => {
    const value = attributes.get(key) ?? null;
    return value === null ? [] : [value];
  });
}

export function textAt(span: Span, ...keys: string[]): string | undefined {
  return valuesAt(span, ...keys).find((value): value is string => typeof value === "string" && value !== "");
}
