import type { Json, JsonObject, TurnRequest } from "@trust-boundary/contract";
import { review, type TraceRecorder, type TrialContext } from "@trust-boundary/session";
import type { Observer } from "./observer.ts";
import { RunFailure, type RunInput, streamRun, type ThreadConnection } from "./stream.ts";

export interface TrialRecording {
  context: TrialContext;
  recorder: TraceRecorder;
  observer: Observer;
}

interface Snapshot {
  values: Json;
  next: string[];
  tasks: { id: string; interrupts?: { id?: string; value?: Json; response_schema?: Json }[] }[];
}

const MAX_PAUSES = 100;

/** Returns the input that resumes the graph, or undefined if the turn is over. */
async function reviewPause(
  { client, thread, signal }: ThreadConnection,
  { context, recorder, observer }: TrialRecording,
  { next, tasks }: Snapshot,
): Promise<RunInput | undefined> {
  const all = tasks.flatMap(({ id: task, interrupts = [] }) => interrupts.map((one) => ({ ...one, task })));
  if (all.length === 0 && next.length === 0) return undefined;
  const pending = [...new Map(all.map((one) => [one.id, one])).values()];
  if (pending.some(({ id }) => id === undefined))
    throw new Error("The server gave an interrupt no id. Update its LangGraph.");
  observer.executions.paused(new Map(pending.map(({ id, task }) => [String(id), task])));
  const values = pending.map(({ value = null }) => value);
  const schemas = pending.map(({ response_schema = null }) => response_schema);
  // A server does not say which nodes are tool nodes, so a call cannot be turned down at a breakpoint.
  const request = { values, schemas, next, skippable: false };
  const reply = review(context, recorder, request, () => false);
  if (reply.action === "update") await client.threads.updateState(thread, { values: reply.values, signal });
  if (reply.action === "continue" || reply.action === "update") return { input: null };
  if (reply.action === "resume")
    return { command: { resume: Object.fromEntries(pending.map(({ id }, index) => [id, reply.values[index]])) } };
  if (pending.length === 0) observer.proposals.stoppedAtBreakpoint();
  return undefined;
}

/** Gives the graph one instruction, answers its pauses, and returns its state. */
export async function runTurn(
  connection: ThreadConnection,
  recording: TrialRecording,
  given: TurnRequest["input"],
): Promise<Json> {
  const input =
    "value" in given ? given.value : { messages: given.messages.map((content) => ({ type: "human", content })) };
  let runInput: RunInput = { input: input as JsonObject };
  for (let pauses = 0; pauses <= MAX_PAUSES; pauses++) {
    await streamRun(connection, runInput, (event) => recording.observer.onEvent(event));
    const snapshot = (await connection.client.threads.getState(connection.thread, undefined, {
      signal: connection.signal,
    })) as Snapshot;
    const next = await reviewPause(connection, recording, snapshot);
    if (!next) return snapshot.values;
    runInput = next;
  }
  throw new RunFailure("limit", `it was still asking after ${MAX_PAUSES} answers from the reviewer.`);
}
