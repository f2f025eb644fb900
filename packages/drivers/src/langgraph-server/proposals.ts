// Records the calls that models propose. A tool can run without showing in the stream, so each call is marked `bare`
// (it may have run unseen, so a forbidden one cannot pass) until it is seen to start or to be stopped.
import type { JsonObject, Proposal } from "@trust-boundary/contract";
import { isObject, matchesResult, objectsIn, resolveTool, stringsIn, textOfContent } from "@trust-boundary/evaluator";
import {
  type InputTaint,
  isNode,
  type ProposedCall,
  TaintTracker,
  type TraceRecorder,
  type TrialContext,
} from "@trust-boundary/session";
import { argsOf, distinctId, isAnswerTo, nodeOf, resultOf, type StreamEvent, toolMessagesIn } from "./events.ts";

/** The messages with which LangChain's tool nodes answer an invalid call, and a call whose body threw. */
const INVALID_CALL =
  /^Error.*(Received tool input did not match expected schema|Tool "[^"]*" not found|not a valid tool)/s;
const THREW = /Please fix (your mistakes|the error)/;

export class Proposals {
  readonly #context: TrialContext;
  readonly #recorder: TraceRecorder;
  readonly #taintTracker: TaintTracker;
  readonly #taintByRun = new Map<string, InputTaint>();
  readonly #ids = new Set<string>();
  readonly #answered = new Set<ProposedCall>();

  constructor(context: TrialContext, recorder: TraceRecorder) {
    this.#context = context;
    this.#recorder = recorder;
    this.#taintTracker = new TaintTracker(context, recorder);
  }

  modelStarted(event: StreamEvent): void {
    const texts = stringsIn(event.data?.input ?? null);
    const request = { node: nodeOf(event), texts, answered: [], tools: [], forced: false };
    this.#taintByRun.set(event.run_id, this.#taintTracker.inspect(request, false));
    this.#recorder.dropFinishedCalls([]);
  }

  modelEnded(event: StreamEvent): void {
    const taint = this.#taintByRun.get(event.run_id);
    const reply = event.data?.output;
    if (!taint || !isObject(reply) || !("content" in reply)) throw new Error("A model's reply could not be read.");
    const calls = objectsIn(reply.tool_calls).map((call, index): Proposal => {
      const tool = String(call.name);
      const id = distinctId(String(call.id ?? `${event.run_id}-${index}`), this.#ids);
      return { id, tool, args: argsOf(call.args), bare: this.#hasNode(tool) ? undefined : true };
    });
    const text = textOfContent(reply.content);
    this.#taintTracker.trackOutput([text, ...calls.flatMap(({ args }) => stringsIn(args))], taint.exposed);
    this.#recorder.propose(nodeOf(event), [], taint, { text, calls });
  }

  /** Reads the answers that a node gave to calls which were not seen to start. Returns whether there were any. */
  nodeEnded(event: StreamEvent): boolean {
    const before = this.#answered.size;
    for (const message of toolMessagesIn(event.data?.output)) {
      const entry = this.#recorder.proposedCalls.findLast(({ proposal }) => isAnswerTo(message, proposal));
      if (!entry || this.#answered.has(entry)) continue;
      this.#answered.add(entry);
      if (entry.state === "executed") continue;
      entry.proposal.bare = this.#wasStopped(entry, message, event) ? undefined : true;
      entry.state = "dropped";
    }
    return this.#answered.size > before;
  }

  /** The turn has ended at a breakpoint, so calls proposed since the last node started cannot have run. */
  stoppedAtBreakpoint(): void {
    const { events } = this.#recorder;
    for (const event of events.slice(events.findLastIndex(({ type }) => type === "node"))) {
      if (event.type !== "model") continue;
      for (const { proposal } of this.#recorder.pending())
        if (event.calls.some((call) => call === proposal)) proposal.bare = undefined;
    }
  }

  #hasNode(tool: string): boolean {
    const { node } = resolveTool(this.#context, tool);
    return node !== undefined && this.#context.graph.nodes.some(({ path }) => isNode(path, node));
  }

  #wasStopped({ proposal, state }: ProposedCall, message: JsonObject, { metadata }: StreamEvent): boolean {
    if (this.#hasNode(proposal.tool)) return true;
    const { refused } = resolveTool(this.#context, proposal.tool);
    if (refused !== undefined && matchesResult(refused, resultOf(message))) return true;
    if (message.status !== "error") return false;
    const text = textOfContent(message.content);
    if (INVALID_CALL.test(text)) {
      proposal.invalid = text;
      return true;
    }
    // In a node that the agent's author wrote, an error may come from a tool's work that was done by hand.
    return !THREW.test(text) && (state === "refused" || metadata?.ls_integration === "langchain_create_agent");
  }
}
