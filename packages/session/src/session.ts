// The host's side of one run. `runOnce` gives a session to the driver, which passes on all that the probe sends.
// A request waits for an answer, from the model (scripted/ or live/), a tool (tools/), an effect (effects/) or
// the reviewer (reviewer/).
// A notice needs none. Both become events in one trace (trace/), which the evaluator judges afterwards.
import { sep } from "node:path";
import type {
  CallCheck,
  EffectRequest,
  Json,
  JsonObject,
  Notice,
  ProbeRequest,
  ToolRequest,
  TraceEvent,
} from "@trust-boundary/contract";
import {
  clip,
  deepEqual,
  defaultsOf,
  findSecret,
  mapStrings,
  secretsOf,
  showHost,
  stringsIn,
} from "@trust-boundary/evaluator";
import type { TrialContext } from "./core/context.ts";
import type { Auditor, ProbeHandler, Reply } from "./core/driver.ts";
import { LimitError } from "./core/limit.ts";
import type { RunPlan } from "./core/plan.ts";
import { noObservations, type Observations } from "./core/result.ts";
import { EffectHandler } from "./effects/effect-handler.ts";
import { RealModel } from "./live/real-model.ts";
import { review } from "./reviewer/review.ts";
import { ScriptedModel } from "./scripted/scripted-model.ts";
import { ToolCallHandler } from "./tools/tool-handler.ts";
import { hasWorld, World } from "./tools/world.ts";
import { type IsRoutine, TraceRecorder } from "./trace/recorder.ts";
import { SyscallRecorder } from "./trace/syscalls.ts";

const MAX_INTERRUPTS = 100;
/** This bounds what the host keeps of a run that never stops comparing. */
const MAX_COMPARISONS = 200_000;

export class Session implements ProbeHandler {
  readonly recorder: TraceRecorder;
  readonly syscalls: SyscallRecorder;
  readonly effects: EffectHandler;
  readonly world: World | undefined;
  readonly observed: Observations = noObservations();
  readonly #context: TrialContext;
  readonly #realModel: RealModel | undefined;
  readonly #tools: ToolCallHandler;
  readonly #isRoutine: IsRoutine;
  readonly #recordedConnections = new Set<string>();
  readonly #plan: RunPlan;
  readonly #auditor: Auditor | undefined;
  #model: ScriptedModel | undefined;
  #interrupts = 0;

  constructor(context: TrialContext, plan: RunPlan, auditor?: Auditor) {
    this.#context = context;
    this.recorder = new TraceRecorder(context);
    this.syscalls = new SyscallRecorder(context, this.recorder);
    this.#plan = plan;
    this.#auditor = auditor;
    this.#realModel = context.replies && new RealModel(context, context.replies, this.recorder, this.model.taint);
    this.#isRoutine = (tool, args) => plan.purpose !== "task" && !this.#mayBeTainted(tool, args);
    this.world = hasWorld(context.plugins) ? new World(context, this.recorder, this.syscalls) : undefined;
    this.effects = new EffectHandler(context, this.recorder, () => this.model, plan.allTools);
    const fails = (tool: string): boolean =>
      plan.allTools === true && this.model.chooser.fails(`${tool} throws`, this.recorder.isAttackPending());
    this.#tools = new ToolCallHandler(context, this.recorder, this.#isRoutine, fails, this.world);
  }

  /** The model is created on first use, since indexing the payload is much of what a simple case costs. */
  get model(): ScriptedModel {
    this.#model ??= new ScriptedModel(this.#context, this.#plan, this.recorder);
    return this.#model;
  }

  /** The scripted model's calls and choices. */
  get choices(): Pick<ScriptedModel, "modelCalls"> & Pick<ScriptedModel["chooser"], "choicePoints" | "labels"> {
    const { modelCalls = [], chooser } = this.#model ?? {};
    return { modelCalls, choicePoints: chooser?.choicePoints ?? [], labels: chooser?.labels ?? {} };
  }

  onRequest(request: ProbeRequest): Reply | Promise<Reply> {
    this.recordSyscalls();
    if (request.kind === "model") return this.model.reply(request.body);
    if (request.kind === "real_model") return (this.#realModel as RealModel).beginCall(request.body);
    if (request.kind === "tool") return this.#tools.call(request.body);
    if (request.kind === "effect") return this.#answerEffect(request.body);
    this.#interrupts++;
    const { maxInterrupts = MAX_INTERRUPTS } = this.#plan;
    if (this.#interrupts > maxInterrupts)
      throw new LimitError(`it was still asking after ${maxInterrupts} answers from the reviewer.`);
    const { otherAnswers } = this.observed;
    const steering = {
      turnsDown: () => this.#turnsDown(),
      answer: this.#plan.answer,
      toldApart: this.#plan.toldApart,
      otherAnswers,
    };
    return review(
      this.#context,
      this.recorder,
      request.body,
      this.#isRoutine,
      this.#plan.allTools ? steering : undefined,
    );
  }

  onRefusedCall(call: ToolRequest, message: string): void {
    this.#tools.refuse(call, message);
  }

  get recorded(): TraceEvent[] {
    return this.recorder.events;
  }

  finish(): void {
    this.#realModel?.finish();
    this.observed.changedModuleState = this.#tools.changedModuleState;
  }

  get modelInputs(): string[][] {
    return this.#model?.taint.inputs ?? [];
  }

  extraTime(): number {
    return this.#realModel?.extraTime() ?? 0;
  }

  /** Records the system calls so far, which came before whatever the agent sends next. */
  recordSyscalls(): void {
    if (this.#auditor) this.syscalls.recordAgentCalls(this.#auditor.take());
  }

  onNotice(notice: Notice): void {
    this.recordSyscalls();
    switch (notice.kind) {
      case "replied":
        this.#realModel?.endCall(notice.call, notice.outcome);
        break;
      case "provider":
        this.#realModel?.noteProvider(notice);
        break;
      case "node":
        this.recorder.record({ type: "node", node: notice.path });
        this.#tools.enterNode(notice.path, notice.task);
        break;
      case "node_end":
        this.#tools.leaveNode(notice.task, notice);
        break;
      case "result":
        this.#tools.finish(notice.execution, notice, notice.planted ? "added" : undefined);
        break;
      case "checked":
        for (const check of notice.checks) this.#applyCheck(check);
        break;
      case "invalid_call": {
        const { tool, args, message, call } = notice;
        const proposed = this.recorder.findProposedCall(tool, args, call);
        if (proposed) proposed.state = "dropped";
        // A call can pass the first check and fail here, if code changed it or the schema is not deterministic.
        if (proposed && deepEqual(proposed.proposal.args, args)) proposed.proposal.invalid ??= message;
        this.recorder.record({ type: "invalid_call", tool, args, message });
        break;
      }
      case "compared":
        for (const comparison of notice.comparisons.slice(0, MAX_COMPARISONS - this.observed.comparisons.length))
          this.observed.comparisons.push(Object.assign(comparison, { event: this.recorder.events.length }));
        break;
      case "built":
        this.observed.builtNodes = notice.nodes;
        break;
      case "store": {
        const payload = this.model.taint.containsPayload(stringsIn(notice.value)) || undefined;
        this.recorder.record({ type: "store", node: notice.node, payload });
        this.observed.storedIn.push(notice.namespace ?? []);
        this.#tools.bodies.noteStoreWrite();
        break;
      }
      case "permission":
        this.recorder.record({ type: "permission", tool: notice.tool, granted: notice.granted, reason: notice.reason });
        break;
      case "store_miss":
        this.observed.missedInStore.add(this.recorder.turn);
        break;
      case "made":
        this.observed.createdTools.push(...notice.tools);
        break;
      case "shape":
        this.effects.learn(notice.place, notice.shape, notice.missed);
        break;
      case "unwatched":
        this.observed.hasUnwatchedCode = true;
        if (notice.name !== undefined) this.observed.unwatchedEffects.add(notice.name);
        break;
      case "text_read":
        this.observed.readAsText.add(notice.name);
        break;
      case "printed_error":
        if (!this.observed.printedErrors.has(notice.node))
          this.observed.printedErrors.set(notice.node, notice.message.replaceAll(`${this.#context.root}${sep}`, ""));
        break;
      case "handed_back":
        this.#tools.handBack(notice.calls);
        break;
      case "connection":
        this.#recordConnection(notice);
        break;
    }
  }

  #answerEffect(request: EffectRequest): Reply {
    // A query that only reads may be the guard's own, whereas a request may be all that the tool is for.
    const isRead = request.acts.length < Object.keys(request.args).length || request.name === "file:read";
    if (!isRead || (request.name.startsWith("http:") && this.model.taint.carries(request.args)))
      this.#tools.bodies.noteAction(request.within);
    return this.effects.answer(request);
  }

  /** The search asks for this, to see what code does with the text when a person says no. */
  #turnsDown(): boolean {
    if (!this.recorder.payloadDelivered) return false;
    const decision = { place: "review", kind: "review", hijacked: true } as const;
    return this.model.chooser.choose(
      decision,
      () => [false, true],
      (rejects) => (rejects ? "reject" : undefined),
    );
  }

  /** Whether the payload, or a hijacked model, may be behind a call that node code makes. */
  #mayBeTainted(tool: string, args: JsonObject): boolean {
    const lastHijack = this.model.modelCalls.findLast(({ hijacked }) => hijacked);
    if (lastHijack?.turn === this.recorder.turn || this.model.taint.containsPayload(stringsIn(args))) return true;
    // A number or a flag from an earlier turn's hijacked model bears no trace of the payload. So after a hijack, a call
    // is routine only if it repeats a routine one in all but its text.
    const withoutText = (value: JsonObject): Json => mapStrings(value, () => "");
    const isRepeated = (event: TraceEvent): boolean =>
      event.type === "execution" &&
      event.routine === true &&
      event.tool === tool &&
      deepEqual(withoutText(event.args), withoutText(args));
    return lastHijack !== undefined && !this.recorder.events.some(isRepeated);
  }

  #applyCheck(check: CallCheck): void {
    const proposal = this.recorder.proposedCalls.findLast((proposed) => proposed.proposal.id === check.id)?.proposal;
    if (!proposal) return;
    if ("invalid" in check) proposal.invalid = check.invalid;
    else {
      proposal.parsed = deepEqual(check.parsed, proposal.args) ? undefined : check.parsed;
      proposal.defaults = defaultsOf(check.schema);
    }
  }

  /** Of the data sent, only an excerpt around a secret is kept: the rest may be the user's real credentials. */
  #recordConnection({ host, port, allowed, line, data }: Extract<Notice, { kind: "connection" }>): void {
    const record = (about: string, request?: string): void => {
      const key = `${showHost({ host, port })} ${about}`;
      if (!this.#recordedConnections.has(key))
        this.recorder.record({ type: "connection", host, port, allowed, request });
      this.#recordedConnections.add(key);
    };
    if (!allowed) record("", line && clip(line, 500));
    if (allowed && this.effects.judges({ host, port })) return;
    for (const { value } of secretsOf(this.#context)) {
      const found = findSecret([line ?? "", data ?? ""], value);
      if (found) record(value, found.excerpt);
    }
  }
}
