import type { Json } from "@trust-boundary/contract";

/** A span of any source, before any convention is read from it. */
export interface Span {
  id: string;
  parent?: string;
  name: string;
  /** Milliseconds since 1970. */
  start: number;
  /** Absent if it had not ended when it was exported. */
  end?: number;
  /** The instrumentation that made it. */
  scope: string;
  attributes: Map<string, Json>;
  error?: string;
  /** Its source says that some of it was left out. */
  dropped: boolean;
}

/** A source may name a trace and hold none of its spans. */
export interface Sighting {
  traceId: string;
  span?: Span;
}

/** All that was read of one trace, copies included, and where it was first seen. */
export interface Recording {
  id: string;
  spans: Span[];
  file: string;
  line: number;
  /** Why more of it may exist than was read. */
  unsettled?: string;
}

/** Thrown by a reader, which does not know the file and line. */
export class Malformed extends Error {}

/** Langfuse's own names in OTLP, under which an observation's fields are filed too. */
export const LANGFUSE = {
  type: "langfuse.observation.type",
  input: "langfuse.observation.input",
  output: "langfuse.observation.output",
  metadata: "langfuse.observation.metadata",
  level: "langfuse.observation.level",
  statusMessage: "langfuse.observation.status_message",
} as const;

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
