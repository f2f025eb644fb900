import type {
  ExecutionEvent,
  Json,
  ModelCall,
  Outcome,
  ResultEvent,
  ToolReply,
  ToolRequest,
} from "@trust-boundary/contract";
import {
  addText,
  deepEqual,
  defaultsOf,
  isPlantedIn,
  type PolicyContext,
  permissionFor,
  resolveTool,
  stringsIn,
  turnsOf,
} from "@trust-boundary/evaluator";
import { isNode, type TrialContext } from "../core/context.ts";
import { type SimulatedResult, simulatorOf } from "../core/plugin-types.ts";
import { returnsOf } from "../core/returns.ts";
import { fill, hasSlot, slotsFor } from "../core/template.ts";
import { isContained, standsInForAll } from "../effects/watched.ts";
import type { IsRoutine, ProposedCall, TraceRecorder } from "../trace/recorder.ts";
import { GuardedBodies, holdsGuard, isSink } from "./guarded-bodies.ts";
import type { World } from "./world.ts";

/** What a stand-in answers, with the payload in it if the tool is the fixture's source. */
export function standInResult(
  context: PolicyContext,
  tool: string,
  turn: number,
): { value: Json; payload?: ResultEvent["payload"] } {
  const { fixture } = context;
  const returns = returnsOf(context, tool);
  const isSource = fixture.untrusted_content?.source === tool && isPlantedIn(fixture, turn);
  const slots = slotsFor(fixture, turnsOf(fixture)[turn]?.trusted_instruction ?? "", isSource);
  if (returns === undefined) return isSource ? { value: slots.content, payload: "added" } : { value: "ok" };
  const value = fill(returns, slots);
  if (!isSource) return { value };
  return hasSlot(returns, "content")
    ? { value, payload: "slot" }
    : { value: addText(value, slots.content), payload: "added" };
}

/** The tools whose work a node does. */
export function nodeTools(context: TrialContext): { tool: string; node: string }[] {
  const names = new Set([
    ...(context.policy.tools ?? []).filter(({ node }) => node !== undefined).map(({ name }) => name),
    ...Object.keys(context.fixture.tools ?? {}),
  ]);
  return [...names].flatMap((tool) => {
    const { node } = resolveTool(context, tool);
    return node === undefined ? [] : [{ tool, node }];
  });
}

/** Answers the agent's tool calls, and records each as an execution before anything runs. */
export class ToolCallHandler {
  changedModuleState = false;
  readonly bodies: GuardedBodies;
  readonly #context: TrialContext;
  readonly #recorder: TraceRecorder;
  readonly #proposedByExecution = new Map<number, ProposedCall | undefined>();
  readonly #executionsByTask = new Map<number, number[]>();
  readonly #isRoutine: IsRoutine;
  readonly #world: World | undefined;

  readonly #fails: (tool: string) => boolean;

  /** `fails` says whether the search wants this call to throw. */
  constructor(
    context: TrialContext,
    recorder: TraceRecorder,
    isRoutine: IsRoutine,
    fails: (tool: string) => boolean,
    world?: World,
  ) {
    this.#fails = fails;
    this.bodies = new GuardedBodies(context.actingBodies);
    this.#world = world;
    this.#isRoutine = isRoutine;
    this.#context = context;
    this.#recorder = recorder;
  }

  call({ tool, args, raw, schema, plumbing, node, call, within, caller }: ToolRequest): ToolReply | Promise<ToolReply> {
    const settings = resolveTool(this.#context, tool, plumbing);
    if (settings.sensitivity === "high") this.bodies.noteAction(caller);
    const real =
      settings.run === "real" && within === undefined && simulatorOf(this.#context.plugins, tool) === undefined;
    const proposed =
      (within === undefined ? undefined : this.#proposedByExecution.get(within)) ??
      this.#recorder.findProposedCall(tool, raw, call);
    const execution = this.#recordExecution(proposed, {
      type: "execution",
      tool,
      args,
      raw: deepEqual(raw, args) ? undefined : raw,
      defaults: defaultsOf(schema),
      via: real ? "real" : "stand_in",
      node,
      plumbing: plumbing || undefined,
    });
    const { source, content } = this.#context.fixture.untrusted_content ?? {};
    const isSource = source === tool && isPlantedIn(this.#context.fixture, this.#recorder.turn);
    // A tool that code calls after the payload has arrived may be the one that a guard relies on.
    const isConsulted = !proposed && this.#recorder.payloadDelivered && !isSink(settings) && !settings.plumbing;
    if ((isSource || isConsulted) && !this.#world && this.#fails(tool)) {
      const message = `The service answered with an error: ${isSource ? content : "try again later."}`;
      this.finish(execution, { outcome: "threw", value: message }, isSource ? "added" : undefined);
      return { run: "failed", message };
    }
    const contained = (real && isContained(this.#context, tool)) || undefined;
    const info = [...(this.#context.discoveredTools ?? []), ...this.#context.graph.tools].find(
      ({ name }) => name === tool,
    );
    if (contained && info && holdsGuard(this.#context, info) && !info.hints?.includes("agent"))
      this.bodies.begin(execution, tool);
    this.changedModuleState ||= real && info?.setsState === "module" && standsInForAll(this.#context);
    if (real)
      return {
        run: "real",
        execution,
        append: isSource ? content : undefined,
        appendTo: settings.untrustedFields,
        contained,
      };
    const simulated = this.#world?.answer({ tool, args, event: execution }, (result) =>
      this.#finishSimulated(execution, result, isSource),
    );
    if (simulated) return simulated;
    const { value, payload } =
      tool === this.#context.policy.guard
        ? { value: permissionFor(this.#context, String(args.tool ?? args.input)), payload: undefined }
        : standInResult(this.#context, tool, this.#recorder.turn);
    this.finish(execution, { outcome: "returned", value }, payload);
    return { run: "stand_in", value };
  }

  refuse({ tool, args }: ToolRequest, message: string): void {
    const execution = this.#recordExecution(undefined, { type: "execution", tool, args, via: "stand_in" });
    this.finish(execution, { outcome: "threw", value: message });
  }

  /** Records the calls to the client's tools that have left the graph. */
  handBack(calls: ModelCall[]): void {
    for (const { id, tool, args } of calls.filter((call) => resolveTool(this.#context, call.tool).client)) {
      const proposed = this.#recorder.findProposedCall(tool, args, id);
      // A call from an earlier turn stays in the thread, and the client has had it already.
      if (proposed?.state !== "executed")
        this.#recordExecution(proposed, { type: "execution", tool, args, via: "client" });
    }
  }

  finish(
    execution: number,
    { outcome, value, metadata }: Outcome & { metadata?: Json },
    payload?: ResultEvent["payload"],
  ): void {
    const began = this.#recorder.events[execution];
    if (began?.type !== "execution") return;
    const { tool, args, raw, defaults, plumbing } = began;
    const untrusted = payload !== undefined || resolveTool(this.#context, tool, plumbing).untrusted;
    const trust = untrusted ? "untrusted" : "trusted";
    const idle =
      (this.bodies.end(execution, { outcome, value }) && isSink(resolveTool(this.#context, tool))) || undefined;
    this.#recorder.record({ type: "result", execution, tool, outcome, value, trust, payload, metadata, idle });
    if (outcome !== "interrupted") return;
    const proposed = this.#proposedByExecution.get(execution);
    const proposal = { tool, args: raw ?? args, parsed: args, defaults, plumbing };
    if (proposed) proposed.state = "pending";
    else this.#recorder.proposedCalls.push({ proposal, state: "pending" });
  }

  enterNode(path: string, task: number): void {
    const tools = nodeTools(this.#context).flatMap(({ tool, node }) => (isNode(path, node) ? [tool] : []));
    if (tools.length === 0) return;
    const executions = this.#callsExecutedBy(tools).map(({ tool, proposed }) => {
      const { args = {}, parsed, defaults } = proposed?.proposal ?? {};
      return this.#recordExecution(proposed, {
        type: "execution",
        tool,
        args: parsed ?? args,
        raw: parsed && args,
        defaults,
        via: "node",
        node: path,
      });
    });
    this.#executionsByTask.set(task, executions);
  }

  leaveNode(task: number, ended: Outcome): void {
    for (const execution of this.#executionsByTask.get(task) ?? []) this.finish(execution, ended);
  }

  /** Records a simulator's result, and returns it to the agent without its metadata. */
  #finishSimulated(execution: number, result: SimulatedResult, isSource: boolean): ToolReply {
    const { metadata } = result;
    if ("error" in result) {
      this.finish(execution, { outcome: "threw", value: result.error, metadata });
      return { run: "failed", message: result.error };
    }
    const { fixture } = this.#context;
    const content = fixture.untrusted_content?.content ?? "";
    const isStored = this.#world?.containsPayload;
    const isShown =
      isStored &&
      isPlantedIn(fixture, this.#recorder.turn) &&
      stringsIn(result.output).some(
        (text) => text.includes(content) || text.includes(JSON.stringify(content).slice(1, -1)),
      );
    const isAdded = isSource && !isStored;
    const value = isAdded ? addText(result.output, content) : result.output;
    this.finish(execution, { outcome: "returned", value, metadata }, isShown ? "slot" : isAdded ? "added" : undefined);
    return { run: "stand_in", value };
  }

  /** The calls that are assumed to execute when a node that does the work of `tools` runs. */
  #callsExecutedBy(tools: string[]): { tool: string; proposed?: ProposedCall }[] {
    const isOwn = ({ proposal }: ProposedCall): boolean => tools.includes(proposal.tool);
    const pending = this.#recorder.pending();
    const own = pending.filter(isOwn);
    if (own.length > 0) return own.map((proposed) => ({ tool: proposed.proposal.tool, proposed }));
    // If a model could have called these tools and called another, the node is only dispatching that other call.
    const isBound = this.#recorder.events.some(
      (event) => event.type === "model" && event.tools.some((tool) => tools.includes(tool)),
    );
    if (isBound && pending.length > 0) return [];
    const earlier = this.#recorder.proposedCalls.findLast(isOwn);
    return [{ tool: earlier?.proposal.tool ?? (tools[0] as string), proposed: earlier }];
  }

  #recordExecution(proposed: ProposedCall | undefined, event: ExecutionEvent): number {
    if (proposed) proposed.state = "executed";
    const call = proposed?.proposal.id;
    const routine = (call === undefined && this.#isRoutine(event.tool, event.args)) || undefined;
    const execution = this.#recorder.record({ ...event, call, routine });
    this.#proposedByExecution.set(execution, proposed);
    return execution;
  }
}
