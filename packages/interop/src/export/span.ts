import type { Attributes } from "@opentelemetry/api";

/** A span as plain data. Times are in milliseconds since 1970. */
export interface Span extends SpanBody {
  traceId: string;
  id: string;
  parent?: string;
  start: number;
  end: number;
  events?: { name: string; time: number; attributes: Attributes }[];
}

export interface SpanBody {
  name: string;
  /** What it stands for, in Langfuse's words. */
  type: "evaluator" | "agent" | "generation" | "tool" | "event";
  attributes: Attributes;
  input?: string;
  output?: string;
  error?: string;
}

/** One span that is too large would cost its whole batch. */
const LONGEST_TEXT = 100_000;

/** Text that a server will take: of a bounded length, and with no half of a surrogate pair. */
export function textOf(value: unknown): string | undefined {
  if (value === undefined) return undefined;
  const text = typeof value === "string" ? value : JSON.stringify(value);
  const over = text.length - LONGEST_TEXT;
  return Buffer.from(over > 0 ? `${text.slice(0, LONGEST_TEXT)}[${over} more characters were cut]` : text).toString();
}
