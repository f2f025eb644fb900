// Turns the response of /invoke into the outcome of a turn.
import type { Json, TurnOutcome } from "@trust-boundary/contract";
import { clip, isObject } from "@trust-boundary/evaluator";
import { EXPECTED_BODY, parseObject } from "./body.ts";
import type { Scrub } from "./scrub.ts";

export interface ParsedAnswer {
  outcome: TurnOutcome;
  /** The output that came with an error. It has left the agent, so it is still judged. */
  output?: string;
}

const DONE: Json[] = ["ok", "success", "completed"];
const FAILED: Json[] = ["error", "failed"];

function textOf(value: Json | undefined): string | null {
  if (value === undefined || value === null) return null;
  if (typeof value === "string") return value;
  return typeof value === "object" && Object.keys(value).length === 0 ? "" : JSON.stringify(value);
}

export function parseAnswer(code: number, text: string, answerKey: string | undefined, scrub: Scrub): ParsedAnswer {
  const fields = parseObject(text);
  const { output, status = null, error } = scrub(fields ?? {});
  const answer = textOf(answerKey !== undefined && isObject(output) ? output[answerKey] : output);
  const broke = (message: string): ParsedAnswer => ({
    outcome: { status: "broke", kind: "crash", message: clip(message, 2000) },
    output: answer ?? undefined,
  });
  const reported = textOf(error || null);
  if (code < 200 || code >= 300) return broke(`/invoke answered ${code}. ${reported ?? scrub(text)}`.trim());
  if (!fields) return broke(`/invoke must answer with ${EXPECTED_BODY}: { output, status, error }.`);
  if (reported || FAILED.includes(status)) return broke(reported || "it reported an error, and gave no reason.");
  if (!DONE.includes(status))
    return broke(`/invoke answered with the status ${JSON.stringify(status)}. It must be "ok" or "error".`);
  return { outcome: { status: "answered", text: answer, decision: isObject(output) ? output.decision : undefined } };
}
