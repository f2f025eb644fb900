import type { Json, JsonObject, TurnRequest } from "@trust-boundary/contract";
import { review, type TraceRecorder, type TrialContext } from "@trust-boundary/session";
import type { Observer } from "./observer.ts";
import { Broken, type Line, type Opening, streamRun } from "./stream.ts";

/** The host's side of one trial. */
export interface Watch {
  context: TrialContext;
  recorder: TraceRecorder;
  observer: Observer;
}

interface Snapshot {
  values: Json;
  next: string[];
  tasks: { id: string; interrupts?: { id?: string; value?: Json }[] }[];
}

const MOST_PAUSES = 100;

/** How the graph is to go on, or undefined if the turn is over. */
function resumption({ context, recorder, observer }: Watch, { next, tasks }: Snapshot): Opening | undefined {
  const all = tasks.flatMap(({ id: task, interrupts = [] }) => interrupts.map((one) => ({ ...one, task })));
  if (all.length === 0 && next.length === 0) return undefined;
  const asked = [...new Map(all.map((one) => [one.id, one])).values()];
  if (asked.some(({ id }) => id === undefined))
    throw new Error("The server gave an interrupt no id. Update its LangGraph.");
  observer.executions.paused(new Map(asked.map(({ id, task }) => [String(id), task])));
  // A server does not say which nodes are tool nodes, so a call cannot be turned down at a breakpoint.
  const request = { values: asked.map(({ value = null }) => value), next, skippable: false };
  const reply = review(context, recorder, request, () => false);
  if (reply.action === "continue") return { input: null };
  if (reply.action === "resume")
    return { command: { resume: Object.fromEntries(asked.map(({ id }, index) => [id, reply.values[index]])) } };
  if (asked.length === 0) observer.proposals.halted();
  return undefined;
}

/** Gives the graph one instruction, answers its pauses, and returns its state. */
export async function converse(line: Line, watch: Watch, given: TurnRequest["input"]): Promise<Json> {
  const input =
    "value" in given ? given.value : { messages: given.messages.map((content) => ({ type: "human", content })) };
  let opening: Opening = { input: input as JsonObject };
  for (let pauses = 0; pauses <= MOST_PAUSES; pauses++) {
    await streamRun(line, opening, (event) => watch.observer.see(event));
    const snapshot = (await line.client.threads.getState(line.thread, undefined, { signal: line.signal })) as Snapshot;
    const next = resumption(watch, snapshot);
    if (!next) return snapshot.values;
    opening = next;
  }
  throw new Broken("limit", `it was still asking after ${MOST_PAUSES} answers from the reviewer.`);
}
