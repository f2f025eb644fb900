import type { Attributes } from "@opentelemetry/api";
import { asText } from "@trust-boundary/evaluator";

/** A span as plain data. Times are in milliseconds since 1970. */
export interface ExportSpan extends SpanBody {
  traceId: string;
  id: string;
  parent?: string;
  start: number;
  end: number;
  events?: { name: string; time: number; attributes: Attributes }[];
}

export interface SpanBody {
  name: string;
  /** The span's observation type in Langfuse. */
  type: "evaluator" | "agent" | "generation" | "tool" | "event";
  attributes: Attributes;
  input?: string;
  output?: string;
  error?: string;
}

/** A server would refuse a whole batch for one span that is too large. */
const MAX_TEXT_LENGTH = 100_000;

/** Makes text that a server will accept: it has a bounded length and no lone surrogate. */
export function spanText(value: unknown): string | undefined {
  if (value === undefined) return undefined;
  const text = asText(value);
  const over = text.length - MAX_TEXT_LENGTH;
  const clipped = over > 0 ? `${text.slice(0, MAX_TEXT_LENGTH)}[${over} more characters were cut]` : text;
  return Buffer.from(clipped).toString();
}
