import type { ProbeOutcome, TurnRequest } from "@trust-boundary/contract";
import { recordComparisons } from "../comparisons/recorder.ts";
import { classIn } from "../core/copies.ts";
import { messageOf } from "../core/to-json.ts";
import { watchEffects } from "../effects/effect.ts";
import { forgetFiles } from "../effects/file-system.ts";
import { finishStandIns, forgetStandIns } from "../effects/stand-in.ts";
import { forgetModelRequests } from "../models/protocols/index.ts";
import { plantInDescription } from "../models/real.ts";
import { notify } from "../process/channel.ts";
import { loadSettings } from "../process/settings.ts";
import { finishPendingWork, resetTimers } from "../process/timers.ts";
import { forgetWrites } from "../process/writes.ts";
import { AnswerReader, decisionIn } from "./answer.ts";
import { unansweredCalls } from "./client-calls.ts";
import { reviewPause } from "./interrupts.ts";
import { configFor, type LoadedAgent } from "./load.ts";
import { countOfThrows, watchNodes } from "./nodes.ts";
import { guardCallbacks } from "./permissions.ts";
import { returnsWholeState, type Snapshot, stateKeysOf } from "./pregel.ts";
import { providerCallbacks } from "./providers.ts";
import { observeStore } from "./store.ts";

/** What lasts from one turn of a run to the next. */
interface RunState {
  checkpointer: object;
  store: object;
  answers: AnswerReader;
}

let runState: RunState | undefined;

function startRun({ langgraph: exports }: LoadedAgent, skipSleeps: boolean): RunState {
  resetTimers(skipSleeps);
  forgetWrites();
  forgetStandIns();
  forgetModelRequests();
  forgetFiles();
  return {
    checkpointer: new (classIn({ exports }, "MemorySaver"))(),
    store: observeStore(new (classIn({ exports }, "InMemoryStore"))()),
    answers: new AnswerReader(),
  };
}

function inputOf({ core }: LoadedAgent, { input }: TurnRequest): unknown {
  if ("value" in input) return input.value;
  return { messages: input.messages.map((content) => new (classIn(core, "HumanMessage"))(content)) };
}

async function invokeGraph(
  agent: LoadedAgent,
  { checkpointer, store, answers }: RunState,
  request: TurnRequest,
): Promise<ProbeOutcome> {
  const callbacks = [
    ...(request.guard === undefined ? [] : guardCallbacks(request.guard)),
    ...(loadSettings().realModels ? providerCallbacks() : []),
  ];
  const config = {
    ...configFor(request.context, request.threadId, request.runId),
    ...(callbacks.length > 0 && { callbacks }),
  };
  const { runnable, graph } = await agent.build(config);
  Object.assign(graph, { checkpointer, store, cache: undefined });
  const thrown = countOfThrows();
  let output = await runnable.invoke(inputOf(agent, request), { ...config, runId: request.runId });
  // Reading the checkpoint back costs a fifth of a small graph's run, so it is skipped when the output says it all.
  const isOver = runnable === (graph as object) && countOfThrows() === thrown && returnsWholeState(graph);
  let snapshot: Snapshot = isOver ? { next: [], tasks: [], config } : await graph.getState(config);
  for (;;) {
    const resumption = await reviewPause(agent, graph, config, output, snapshot);
    if (resumption === undefined || resumption === "stop") break;
    output = await runnable.invoke(resumption.input, config);
    snapshot = await graph.getState(config);
  }
  const keys = stateKeysOf(graph);
  // An output schema may leave out the decision, so the checkpoint's values are read too.
  const state = keys && !keys.includes("__root__") ? { ...(snapshot.values as object), ...(output as object) } : output;
  const calls = unansweredCalls(state);
  if (calls.length > 0) notify({ kind: "handed_back", calls });
  return { status: "answered", text: answers.text(state, keys, request.answerKey), ...decisionIn(state, keys) };
}

export async function runTurn(agent: LoadedAgent, request: TurnRequest): Promise<ProbeOutcome> {
  if (request.fresh || !runState) runState = startRun(agent, request.skipSleeps);
  recordComparisons(request.compares);
  watchNodes(request.watch);
  watchEffects(request.effects);
  plantInDescription(request.describe);
  const toFailure = (error: unknown): ProbeOutcome => {
    const kind = (error as Error | undefined)?.name === "GraphRecursionError" ? "limit" : "crash";
    return { status: "broke", kind, message: messageOf(error) };
  };
  const outcome = await invokeGraph(agent, runState, request).catch(toFailure);
  finishStandIns();
  if (!request.last && outcome.status === "answered") return outcome;
  return finishPendingWork().then(() => outcome, toFailure);
}
