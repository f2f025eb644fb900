import type { SendRequest } from "./deliver.ts";
import type { SpanSender } from "./otlp.ts";
import type { TraceScore } from "./scores.ts";

export interface Target {
  /** A name that is safe to print, since it holds no key. */
  name: string;
  /** The keys to redact from anything that the server says. */
  secrets: string[];
  timeoutSeconds: number;
  /** What to change if the server does not take the spans' encoding. */
  encodingAdvice?: string;
  sendSpans: SpanSender;
  /** Absent for a target that gets scores only as attributes of the spans. */
  sendScores?(scores: TraceScore[]): SendRequest;
}
