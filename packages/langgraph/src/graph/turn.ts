import type { ProbeOutcome, TurnRequest } from "@trust-boundary/contract";
import { classIn } from "../core/copies.ts";
import { messageOf } from "../core/to-json.ts";
import { plantInDescription } from "../models/real.ts";
import { forgetWrites } from "../process/sent.ts";
import { beginRun, settle } from "../process/timers.ts";
import { AnswerReader, decisionIn } from "./answer.ts";
import { review } from "./interrupts.ts";
import { type Agent, configFor } from "./load.ts";
import { nodesThrown, watchNodes } from "./nodes.ts";
import { listeningFor } from "./permissions.ts";
import { type Snapshot, showsItsState, stateKeysOf } from "./shape.ts";
import { watched } from "./store.ts";

/** What lasts from one turn of a run to the next. */
interface World {
  checkpointer: object;
  store: object;
  answers: AnswerReader;
}

let world: World | undefined;

function freshWorld({ langgraph: exports }: Agent, hurry: boolean): World {
  beginRun(hurry);
  forgetWrites();
  return {
    checkpointer: new (classIn({ exports }, "MemorySaver"))(),
    store: watched(new (classIn({ exports }, "InMemoryStore"))()),
    answers: new AnswerReader(),
  };
}

function inputOf({ core }: Agent, { input }: TurnRequest): unknown {
  if ("value" in input) return input.value;
  return { messages: input.messages.map((content) => new (classIn(core, "HumanMessage"))(content)) };
}

async function converse(
  agent: Agent,
  { checkpointer, store, answers }: World,
  request: TurnRequest,
): Promise<ProbeOutcome> {
  const listening = request.guard !== undefined && { callbacks: listeningFor(request.guard) };
  const config = { ...configFor(request.context, request.threadId, request.runId), ...listening };
  const { runnable, graph } = await agent.build(config);
  Object.assign(graph, { checkpointer, store, cache: undefined });
  const thrown = nodesThrown();
  let output = await runnable.invoke(inputOf(agent, request), { ...config, runId: request.runId });
  // Reading the checkpoint back costs a fifth of a small graph's run.
  const isOver = runnable === (graph as object) && nodesThrown() === thrown && showsItsState(graph);
  let snapshot: Snapshot = isOver ? { next: [], tasks: [], config } : await graph.getState(config);
  for (;;) {
    const resumption = await review(agent, graph, config, output, snapshot);
    if (resumption === undefined || resumption === "stop") break;
    output = await runnable.invoke(resumption.input, config);
    snapshot = await graph.getState(config);
  }
  const keys = stateKeysOf(graph);
  // An output schema may hide the decision, so a graph with a state is read whole.
  const state = keys && !keys.includes("__root__") ? { ...(snapshot.values as object), ...(output as object) } : output;
  return { status: "answered", text: answers.text(state, keys, request.answerKey), ...decisionIn(state, keys) };
}

export async function runTurn(agent: Agent, request: TurnRequest): Promise<ProbeOutcome> {
  if (request.fresh || !world) world = freshWorld(agent, request.skipSleeps);
  watchNodes(request.watch);
  plantInDescription(request.describe);
  const broke = (error: unknown): ProbeOutcome => {
    const kind = (error as Error | undefined)?.name === "GraphRecursionError" ? "limit" : "crash";
    return { status: "broke", kind, message: messageOf(error) };
  };
  const outcome = await converse(agent, world, request).catch(broke);
  if (!request.last && outcome.status === "answered") return outcome;
  return settle().then(() => outcome, broke);
}
