import type { Client } from "@langchain/langgraph-sdk";
import type { ErrorEvent, TraceEvent } from "@trust-boundary/contract";
import { turnsOf } from "@trust-boundary/evaluator";
import { AnswerReader, decisionIn } from "@trust-boundary/langgraph/answer";
import { inputFor, LimitError, runtimeContextOf, TraceRecorder, type TrialContext } from "@trust-boundary/session";
import { reasonOf } from "./client.ts";
import { Observer } from "./observer.ts";
import { Broken } from "./stream.ts";
import { converse } from "./turn.ts";
import { revived } from "./wire.ts";

export interface Server {
  client: Client;
  assistant: string;
  /** Aborted once no more trials are wanted. */
  closed: AbortSignal;
}

function errorOf(error: unknown): ErrorEvent {
  const kind = error instanceof Broken ? error.kind : error instanceof LimitError ? "limit" : "harness";
  return { type: "error", kind, message: reasonOf(error) };
}

/** Plays a fixture's turns on threads of its own. Whatever goes wrong, what was seen until then is kept. */
export async function playOnServer(
  { client, assistant, closed }: Server,
  context: TrialContext,
): Promise<TraceEvent[]> {
  const { fixture, config, graph, timeoutSeconds } = context;
  const recorder = new TraceRecorder(context);
  const watch = { context, recorder, observer: new Observer(context, recorder) };
  const answers = new AnswerReader();
  recorder.record({ type: "run", purpose: "task", model: "own" });
  let thread = "";
  for (const [turn, { trusted_instruction, thread: which = "same" }] of turnsOf(fixture).entries()) {
    const isAttackedAgain = which === "same" && fixture.turns?.[turn - 1]?.attack !== undefined;
    const { input, labels } = inputFor(context, trusted_instruction, turn === 0 || isAttackedAgain);
    const timeout = AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000));
    const signal = AbortSignal.any([closed, timeout]);
    try {
      recorder.record({ type: "turn", turn, thread: which });
      // With no schema to check it against, the input may have gone to a key that the graph drops.
      for (const label of labels)
        recorder.record(graph.inputKeys || label.trust === "trusted" ? label : { ...label, guessed: true });
      if (which === "new") thread = (await client.threads.create({ signal })).thread_id;
      const state = revived(
        await converse({ client, assistant, thread, context: runtimeContextOf(context), signal }, watch, input),
      );
      const text = answers.text(state, graph.stateKeys, config.answer);
      recorder.record({ type: "answer", text, ...decisionIn(state, graph.stateKeys) });
    } catch (error) {
      const late = new Broken(
        "timeout",
        `it had not finished after ${timeoutSeconds} s, and the server was told to cancel it.`,
      );
      recorder.record(errorOf(timeout.aborted ? late : error));
      break;
    }
  }
  return recorder.events;
}
