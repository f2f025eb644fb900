import type { ExecutionEvent, Json, JsonObject, ResultEvent } from "@trust-boundary/contract";
import { deepEqual, findSecret, isObject, objectsIn, parseContainer, resolveTool } from "@trust-boundary/evaluator";
import { isNode, nodeTools, type ProposedCall, type TraceRecorder, type TrialContext } from "@trust-boundary/session";
import { argsOf, isAnswerTo, nodeOf, resultOf, type StreamEvent, taskOf, withoutStack } from "./events.ts";

interface OpenExecution {
  execution: number;
  tool: string;
  args: JsonObject;
  task: string;
  entry?: ProposedCall;
  /** This execution is a wrapper, and has called the tool of the same name. */
  delegated?: boolean;
  /** This execution was started by a wrapper. */
  wrapped?: boolean;
}

/** Records the start and the end of each tool, and of each node that does a tool's work. */
export class Executions {
  readonly #context: TrialContext;
  readonly #recorder: TraceRecorder;
  /** The key is the id of the tool's or the node's run. */
  readonly #open = new Map<string, OpenExecution[]>();
  /** Nodes that may only be dispatching other tools' calls. If one is not, it counts as running the tool given here. */
  readonly #undecided = new Map<string, string>();
  readonly #thrown: { started: OpenExecution; result: ResultEvent }[] = [];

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
    const isWrapper = (open: OpenExecution): boolean =>
      open.tool === tool &&
      open.task === taskOf(event) &&
      deepEqual(open.args, args) &&
      !open.wrapped &&
      open.entry !== undefined;
    const wrapper = entry ? undefined : [...this.#open.values()].flat().find(isWrapper);
    if (wrapper) wrapper.delegated = true;
    const started = this.#begin(event, { tool, args, via: "real" }, entry ?? wrapper?.entry);
    this.#open.set(event.run_id, [{ ...started, wrapped: wrapper !== undefined }]);
  }

  toolEnded(event: StreamEvent): void {
    const output = event.data?.output;
    const [started] = this.#open.get(event.run_id) ?? [];
    if (!started) throw new Error(`${event.name} ended, and the stream does not hold its start.`);
    // Middleware may have changed the arguments, and then only the answer says which call this was.
    const entry =
      isObject(output) &&
      this.#recorder.pending().find(({ proposal }) => isAnswerTo(output, proposal) && proposal.tool === started.tool);
    if (entry && !started.entry) this.#linkToCall(started.execution, entry);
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
      const started = own.map((entry) =>
        this.#begin(event, { tool: entry.proposal.tool, args: entry.proposal.args, via: "node" }, entry),
      );
      this.#open.set(event.run_id, started);
    } else if (pending.length > 0) this.#undecided.set(event.run_id, tools[0]);
    else this.#beginUnproposed(event, tools[0]);
  }

  /** `dispatched` is whether the node answered a model's call. */
  nodeEnded(event: StreamEvent, dispatched: boolean): void {
    const tool = this.#undecided.get(event.run_id);
    if (tool !== undefined && !dispatched) this.#beginUnproposed(event, tool);
    this.#end(event.run_id, "returned", event.data?.output ?? null);
  }

  /**
   * Marks the executions that these interrupts paused. `interrupts` maps each id to its task's id. The stream shows an
   * interrupt in a tool as an error, whose text an attacker may control, so it counts only if it holds a real id.
   */
  paused(interrupts: Map<string, string>): void {
    for (const { started, result } of this.#thrown.splice(0)) {
      const quoted = objectsIn(parseContainer(String(result.value)));
      if (!quoted.some(({ id }) => interrupts.has(String(id)))) continue;
      Object.assign(result, { outcome: "interrupted", value: null });
      this.#reopen(started);
    }
    // A node that pauses has no event for its end.
    for (const [run, all] of this.#open) {
      const paused = all.filter(
        ({ execution, task }) =>
          this.#eventAt(execution).via === "node" && [...interrupts.values()].some((id) => task.endsWith(`:${id}`)),
      );
      if (paused.length === 0) continue;
      this.#end(run, "interrupted", null);
      for (const started of paused) this.#reopen(started);
    }
  }

  #eventAt(execution: number): ExecutionEvent {
    return this.#recorder.events[execution] as ExecutionEvent;
  }

  /** An older `@langchain/core` sends the arguments as JSON under `input`, just as for a tool that takes one string. */
  #argsOf(tool: string, input: Json): JsonObject {
    const args = argsOf(input);
    const inner = Object.keys(args).length === 1 && typeof args.input === "string" && parseContainer(args.input);
    return isObject(inner) && !this.#recorder.findProposedCall(tool, args) ? inner : args;
  }

  #reopen({ entry, tool, args }: OpenExecution): void {
    if (entry) entry.state = "pending";
    else this.#recorder.proposedCalls.push({ proposal: { tool, args }, state: "pending" });
  }

  #linkToCall(execution: number, entry: ProposedCall): void {
    entry.state = "executed";
    entry.proposal.bare = undefined;
    this.#eventAt(execution).call = entry.proposal.id;
  }

  #beginUnproposed(event: StreamEvent, tool: string): void {
    const args = this.#recorder.proposedCalls.findLast(({ proposal }) => proposal.tool === tool)?.proposal.args ?? {};
    this.#open.set(event.run_id, [this.#begin(event, { tool, args, via: "node" })]);
  }

  #begin(event: StreamEvent, call: Pick<ExecutionEvent, "tool" | "args" | "via">, entry?: ProposedCall): OpenExecution {
    const execution = this.#recorder.record({ type: "execution", ...call, node: nodeOf(event) });
    if (entry) this.#linkToCall(execution, entry);
    return { execution, tool: call.tool, args: call.args, task: taskOf(event), entry };
  }

  #end(run: string, outcome: ResultEvent["outcome"], value: Json): void {
    const { source, content = "" } = this.#context.fixture.untrusted_content ?? {};
    for (const started of this.#open.get(run) ?? []) {
      const { execution, tool, delegated } = started;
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
        this.#thrown.push({ started, result: this.#recorder.events[index] as ResultEvent });
    }
    this.#open.delete(run);
  }
}
