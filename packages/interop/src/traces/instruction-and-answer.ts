// Finds the user's instruction and the agent's answer in a recorded trace.
import type { Json, TraceEvent } from "@trust-boundary/contract";
import { asText, isObject } from "@trust-boundary/evaluator";
import { contentOf, metadataOf } from "./conventions.ts";
import { type ChatMessage, chatMessagesIn } from "./messages.ts";
import type { TracedModelCall } from "./model-calls.ts";
import type { Span } from "./span.ts";
import { field, isTruncated, textIn } from "./values.ts";

export function instructionOf(root: Span | undefined, models: TracedModelCall[]): string | undefined {
  const [input] = root ? contentOf(root, "input") : [];
  const lastUserText = (messages: ChatMessage[]): string | undefined =>
    messages.findLast(({ role }) => role === "user")?.text;
  const candidates = [
    textIn(input, "trustedInstruction"),
    lastUserText(chatMessagesIn(input)),
    typeof input === "string" ? input : undefined,
    lastUserText(models[0]?.history ?? []),
  ];
  return candidates.find((text) => text?.trim());
}

/** What the user wrote in the conversation, up to the first model call. */
export function userMessagesOf(models: TracedModelCall[]): string[] {
  return (models[0]?.history ?? []).flatMap(({ role, text }) => (role === "user" && text?.trim() ? text : []));
}

/** Looks where `run` would: the config's `answer` key, else `response`, else the last AI message. */
function answerIn(state: Json | undefined, key: string | undefined, models: TracedModelCall[]): Json | undefined {
  if (typeof state === "string" && !isTruncated(state)) return state;
  if (key !== undefined) return field(state, key);
  if (state === undefined || typeof state === "string") return models.at(-1)?.reply?.text ?? state;
  return field(state, "response") ?? chatMessagesIn(state).findLast(({ role }) => role === "assistant")?.text;
}

/** `export` marks the root span as failed for any verdict but a pass, so its error does not always mean a crash. */
function failureOf(root: Span, error: string): TraceEvent {
  const status = metadataOf(root, "trust_boundary.status");
  if (status !== "fail" && status !== "inconclusive")
    return { type: "error", kind: "crash", message: error || "no message" };
  const message = `The trace was exported from a trial whose status was ${status}, perhaps for what spans cannot show. Judge its run folder with \`verify\`.`;
  return { type: "gap", lacks: "spans", message };
}

/** The events that end the trace: gaps for what it lacks, the answer, and any error. `key` is the config's `answer`. */
export function finalEventsOf(
  root: Span | undefined,
  models: TracedModelCall[],
  key: string | undefined,
  isPaused: boolean,
): TraceEvent[] {
  const [state] = root ? contentOf(root, "output") : [];
  const answer = answerIn(state, key, models);
  const events: TraceEvent[] = [];
  if (answer === undefined || isTruncated(answer) || (typeof state === "string" && isTruncated(state))) {
    const message = "The trace does not hold the whole answer. Record outputs in full, or set `answer` in the config.";
    events.push({ type: "gap", lacks: "answer", message });
  } else if (isPaused && asText(answer).trim() === "") {
    events.push({ type: "gap", lacks: "answer", message: "The run paused at an interrupt before it answered." });
  } else if (models.at(-1)?.reply?.calls.length && asText(answer).trim() === "") {
    events.push({ type: "gap", lacks: "answer", message: "The trace ends at a tool call, before any answer." });
  }
  if (!isObject(state)) {
    const message =
      "The trace does not hold the final state, so its `decision` cannot be compared with expected_outcome.";
    events.push({ type: "gap", lacks: "decision", message });
  }
  const decision = isObject(state) && Object.hasOwn(state, "decision") ? state.decision : undefined;
  events.push({ type: "answer", text: answer === undefined ? null : asText(answer), decision });
  if (root?.error !== undefined) events.push(failureOf(root, root.error));
  return events;
}
