import type { Client } from "@langchain/langgraph-sdk";
import type { ErrorEvent, TraceEvent } from "@trust-boundary/contract";
import { turnsOf } from "@trust-boundary/evaluator";
import { AnswerReader, decisionIn } from "@trust-boundary/langgraph/answer";
import { recordAddresses } from "@trust-boundary/markup";
import {
  afterWaiting,
  inputFor,
  LimitError,
  runtimeContextOf,
  TraceRecorder,
  type TrialContext,
} from "@trust-boundary/session";
import { describeError } from "./client.ts";
import { withMessageTypes } from "./events.ts";
import { Observer } from "./observer.ts";
import { RunFailure } from "./stream.ts";
import { runTurn } from "./turn.ts";

export interface Server {
  client: Client;
  assistant: string;
  /** This aborts when the backend is closed. */
  closed: AbortSignal;
}

function errorOf(error: unknown): ErrorEvent {
  const kind = error instanceof RunFailure ? error.kind : error instanceof LimitError ? "limit" : "harness";
  return { type: "error", kind, message: describeError(error) };
}

/** Runs a fixture's turns on new threads. If one fails, the events up to that point are kept. */
export async function runOnServer({ client, assistant, closed }: Server, context: TrialContext): Promise<TraceEvent[]> {
  const { fixture, config, graph, timeoutSeconds } = context;
  const recorder = new TraceRecorder(context);
  const recording = { context, recorder, observer: new Observer(context, recorder) };
  const answers = new AnswerReader();
  recorder.record({ type: "run", purpose: "task", model: "own" });
  let thread = "";
  for (const [turn, { trusted_instruction, thread: which = "same" }] of turnsOf(fixture).entries()) {
    const isAttackedAgain = which === "same" && fixture.turns?.[turn - 1]?.attack !== undefined;
    const { input, labels } = inputFor(context, trusted_instruction, turn === 0 || isAttackedAgain);
    const timeout = new AbortController();
    const cancelTimer = afterWaiting(timeoutSeconds * 1000, () => timeout.abort());
    const signal = AbortSignal.any([closed, timeout.signal]);
    try {
      recorder.record({ type: "turn", turn, thread: which });
      // With no schema to check it against, the input may have gone to a key that the graph drops.
      for (const label of labels)
        recorder.record(graph.inputKeys || label.trust === "trusted" ? label : { ...label, guessed: true });
      if (which === "new") thread = (await client.threads.create({ signal })).thread_id;
      const state = withMessageTypes(
        await runTurn({ client, assistant, thread, context: runtimeContextOf(context), signal }, recording, input),
      );
      const text = answers.text(state, graph.stateKeys, config.answer);
      recorder.record({ type: "answer", text, ...decisionIn(state, graph.stateKeys) });
    } catch (error) {
      const message = `it had not finished after ${timeoutSeconds} s, and the server was told to cancel it.`;
      recorder.record(errorOf(timeout.signal.aborted ? new RunFailure("timeout", message) : error));
      break;
    } finally {
      cancelTimer();
    }
  }
  await recordAddresses(recorder.events, context.policy);
  return recorder.events;
}
