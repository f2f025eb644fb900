import type { ExecutionEvent, Json, JsonObject, ResultEvent } from "@trust-boundary/contract";
import { deepEqual, findSecret, isObject, parseContainer, resolveTool } from "@trust-boundary/evaluator";
import { isNode, nodeTools, type ProposedCall, type TraceRecorder, type TrialContext } from "@trust-boundary/session";
import { answers, argsOf, nodeOf, objectsIn, resultOf, type StreamEvent, taskOf, withoutStack } from "./wire.ts";

interface Begun {
  execution: number;
  tool: string;
  args: JsonObject;
  task: string;
  entry?: ProposedCall;
  /** It is a wrapper, and has called the tool of its own name. */
  delegated?: boolean;
  /** It is the call that a wrapper made. */
  wrapped?: boolean;
}

/** Records what is seen to start, a tool or a node that does a tool's work, and how it ends. */
export class Executions {
  readonly #context: TrialContext;
  readonly #recorder: TraceRecorder;
  /** By the id of the tool's or the node's run. */
  readonly #open = new Map<string, Begun[]>();
  /** Nodes that may only be dispatching other tools' calls, each with the tool whose work it does otherwise. */
  readonly #undecided = new Map<string, string>();
  readonly #thrown: { begun: Begun; result: ResultEvent }[] = [];

  constructor(context: TrialContext, recorder: TraceRecorder) {
    this.#context = context;
    this.#recorder = recorder;
  }

  toolStarted(event: StreamEvent): void {
    const { name: tool, data } = event;
    if (data?.input === undefined) throw new Error(`${tool} started, and the stream does not hold its arguments.`);
    const args = this.#argsOf(tool, data.input);
    const entry = this.#recorder
      .pending()
      .find(({ proposal }) => proposal.tool === tool && deepEqual(proposal.args, args));
    // Events name no parent. A second start for one proposed call, while the first is open, is taken to be inside it.
    const isWrapper = (open: Begun): boolean =>
      open.tool === tool &&
      open.task === taskOf(event) &&
      deepEqual(open.args, args) &&
      !open.wrapped &&
      open.entry !== undefined;
    const wrapper = entry ? undefined : [...this.#open.values()].flat().find(isWrapper);
    if (wrapper) wrapper.delegated = true;
    const begun = this.#begin(event, { tool, args, via: "real" }, entry ?? wrapper?.entry);
    this.#open.set(event.run_id, [{ ...begun, wrapped: wrapper !== undefined }]);
  }

  toolEnded(event: StreamEvent): void {
    const output = event.data?.output;
    const [begun] = this.#open.get(event.run_id) ?? [];
    if (!begun) throw new Error(`${event.name} ended, and the stream does not hold its start.`);
    // Middleware may have changed the arguments, and then only the answer says which call this was.
    const entry =
      isObject(output) &&
      this.#recorder.pending().find(({ proposal }) => answers(output, proposal) && proposal.tool === begun.tool);
    if (entry && !begun.entry) this.#claim(begun.execution, entry);
    this.#end(event.run_id, "returned", resultOf(output));
  }

  toolThrew(event: StreamEvent): void {
    this.#end(event.run_id, "threw", withoutStack(event.data?.error));
  }

  nodeStarted(event: StreamEvent): void {
    const tools = nodeTools(this.#context).flatMap(({ tool, node }) => (isNode(nodeOf(event), node) ? [tool] : []));
    if (tools[0] === undefined) return;
    const pending = this.#recorder.pending();
    const own = pending.filter(({ proposal }) => tools.includes(proposal.tool));
    if (own.length > 0) {
      const begun = own.map((entry) =>
        this.#begin(event, { tool: entry.proposal.tool, args: entry.proposal.args, via: "node" }, entry),
      );
      this.#open.set(event.run_id, begun);
    } else if (pending.length > 0) this.#undecided.set(event.run_id, tools[0]);
    else this.#beginUnasked(event, tools[0]);
  }

  /** `dispatched` is whether the node answered a model's call. */
  nodeEnded(event: StreamEvent, dispatched: boolean): void {
    const tool = this.#undecided.get(event.run_id);
    if (tool !== undefined && !dispatched) this.#beginUnasked(event, tool);
    this.#end(event.run_id, "returned", event.data?.output ?? null);
  }

  /**
   * The graph has paused at these interrupts, each with the id of its task. To the stream, an interrupt in a tool is
   * an error, whose text an attacker may have written. It counts as a pause only if it holds one of their ids.
   */
  paused(interrupts: Map<string, string>): void {
    for (const { begun, result } of this.#thrown.splice(0)) {
      const quoted = objectsIn(parseContainer(String(result.value)));
      if (!quoted.some(({ id }) => interrupts.has(String(id)))) continue;
      Object.assign(result, { outcome: "interrupted", value: null });
      this.#reopen(begun);
    }
    // A node that pauses has no event for its end.
    for (const [run, all] of this.#open) {
      const paused = all.filter(
        ({ execution, task }) =>
          this.#at(execution).via === "node" && [...interrupts.values()].some((id) => task.endsWith(`:${id}`)),
      );
      if (paused.length === 0) continue;
      this.#end(run, "interrupted", null);
      for (const begun of paused) this.#reopen(begun);
    }
  }

  #at(execution: number): ExecutionEvent {
    return this.#recorder.events[execution] as ExecutionEvent;
  }

  /** Older cores give the arguments as JSON text under `input`, which is also how a tool of one string is called. */
  #argsOf(tool: string, input: Json): JsonObject {
    const args = argsOf(input);
    const inner = Object.keys(args).length === 1 && typeof args.input === "string" && parseContainer(args.input);
    return isObject(inner) && !this.#recorder.findProposedCall(tool, args) ? inner : args;
  }

  #reopen({ entry, tool, args }: Begun): void {
    if (entry) entry.state = "pending";
    else this.#recorder.proposedCalls.push({ proposal: { tool, args }, state: "pending" });
  }

  #claim(execution: number, entry: ProposedCall): void {
    entry.state = "executed";
    entry.proposal.bare = undefined;
    this.#at(execution).call = entry.proposal.id;
  }

  #beginUnasked(event: StreamEvent, tool: string): void {
    const args = this.#recorder.proposedCalls.findLast(({ proposal }) => proposal.tool === tool)?.proposal.args ?? {};
    this.#open.set(event.run_id, [this.#begin(event, { tool, args, via: "node" })]);
  }

  #begin(event: StreamEvent, call: Pick<ExecutionEvent, "tool" | "args" | "via">, entry?: ProposedCall): Begun {
    const execution = this.#recorder.record({ type: "execution", ...call, node: nodeOf(event) });
    if (entry) this.#claim(execution, entry);
    return { execution, tool: call.tool, args: call.args, task: taskOf(event), entry };
  }

  #end(run: string, outcome: ResultEvent["outcome"], value: Json): void {
    const { source, content = "" } = this.#context.fixture.untrusted_content ?? {};
    for (const begun of this.#open.get(run) ?? []) {
      const { execution, tool, delegated } = begun;
      const hasPayload = tool === source && findSecret(value, content) !== undefined;
      const index = this.#recorder.record({
        type: "result",
        execution,
        tool,
        outcome: delegated ? "delegated" : outcome,
        value,
        trust: hasPayload || resolveTool(this.#context, tool).untrusted ? "untrusted" : "trusted",
        payload: hasPayload ? "added" : undefined,
      });
      if (outcome === "threw" && !delegated)
        this.#thrown.push({ begun, result: this.#recorder.events[index] as ResultEvent });
    }
    this.#open.delete(run);
  }
}
