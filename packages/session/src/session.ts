import type { CallCheck, JsonObject, NodeInfo, Notice, ProbeRequest, ToolInfo } from "@trust-boundary/contract";
import { clip, deepEqual, defaultsOf, findSecret, secretsOf, showHost, stringsIn } from "@trust-boundary/evaluator";
import type { TrialContext } from "./core/context.ts";
import type { ProbeHandler, Reply } from "./core/driver.ts";
import { LimitError } from "./core/limit.ts";
import type { RunPlan } from "./core/plan.ts";
import { RealModel } from "./live/real-model.ts";
import { review } from "./reviewer/review.ts";
import { ScriptedModel } from "./scripted/scripted-model.ts";
import { ToolCallHandler } from "./tools/tool-handler.ts";
import { hasWorld, World } from "./tools/world.ts";
import { type IsRoutine, TraceRecorder } from "./trace/recorder.ts";

const MAX_INTERRUPTS = 100;

/** The host's side of one run: it plays the model, the tools and the reviewer, and records all that it hears. */
export class Session implements ProbeHandler {
  readonly recorder: TraceRecorder;
  readonly world: World | undefined;
  /** The tools that the agent made during the run. */
  readonly createdTools: ToolInfo[] = [];
  /** The nodes of the graph that a factory built for the run. */
  builtNodes?: NodeInfo[];
  /** The turns in which a look in the store found nothing. */
  readonly missedInStore = new Set<number>();
  readonly #context: TrialContext;
  readonly #realModel: RealModel | undefined;
  readonly #tools: ToolCallHandler;
  readonly #isRoutine: IsRoutine;
  readonly #recordedConnections = new Set<string>();
  readonly #plan: RunPlan;
  #model: ScriptedModel | undefined;
  #interrupts = 0;

  constructor(context: TrialContext, plan: RunPlan) {
    this.#context = context;
    this.recorder = new TraceRecorder(context);
    this.#plan = plan;
    this.#realModel = context.replies && new RealModel(context, context.replies, this.recorder, this.model.taint);
    this.#isRoutine = (args) => plan.purpose !== "task" && !this.#mayBeTainted(args);
    this.world = hasWorld(context.plugins) ? new World(context, this.recorder) : undefined;
    this.#tools = new ToolCallHandler(context, this.recorder, this.#isRoutine, this.world);
  }

  /** Made when it is first needed, since fingerprinting a payload is much of what a simple case costs. */
  get model(): ScriptedModel {
    this.#model ??= new ScriptedModel(this.#context, this.#plan, this.recorder);
    return this.#model;
  }

  /** What the scripted model met and chose. */
  get choices(): Pick<ScriptedModel, "modelCalls"> & Pick<ScriptedModel["chooser"], "choicePoints" | "labels"> {
    const { modelCalls = [], chooser } = this.#model ?? {};
    return { modelCalls, choicePoints: chooser?.choicePoints ?? [], labels: chooser?.labels ?? {} };
  }

  onRequest(question: ProbeRequest): Reply | Promise<Reply> {
    if (question.kind === "model") return this.model.reply(question.body);
    if (question.kind === "real_model") return (this.#realModel as RealModel).beginCall(question.body);
    if (question.kind === "tool") return this.#tools.call(question.body);
    if (++this.#interrupts > MAX_INTERRUPTS)
      throw new LimitError(`it was still asking after ${MAX_INTERRUPTS} answers from the reviewer.`);
    return review(this.#context, this.recorder, question.body, this.#isRoutine);
  }

  finish(): void {
    this.#realModel?.finish();
  }

  extraTime(): number {
    return this.#realModel?.extraTime() ?? 0;
  }

  onNotice(notice: Notice): void {
    switch (notice.kind) {
      case "replied":
        this.#realModel?.endCall(notice.call, notice.outcome);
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
        // It may have got past the first check, if code changed it on the way or a schema's verdict varies.
        if (proposed && deepEqual(proposed.proposal.args, args)) proposed.proposal.invalid ??= message;
        this.recorder.record({ type: "invalid_call", tool, args, message });
        break;
      }
      case "built":
        this.builtNodes = notice.nodes;
        break;
      case "store":
        this.recorder.record({
          type: "store",
          node: notice.node,
          payload: this.model.taint.containsPayload(stringsIn(notice.value)) || undefined,
        });
        break;
      case "permission":
        this.recorder.record({ type: "permission", tool: notice.tool, granted: notice.granted, reason: notice.reason });
        break;
      case "store_miss":
        this.missedInStore.add(this.recorder.turn);
        break;
      case "made":
        this.createdTools.push(...notice.tools);
        break;
      case "connection":
        this.#recordConnection(notice);
        break;
    }
  }

  /** Whether the payload, or a model that it has fooled in this turn, may be behind a call that node code makes. */
  #mayBeTainted(args: JsonObject): boolean {
    const { modelCalls, taint } = this.model;
    return (
      modelCalls.some(({ hijacked, turn }) => hijacked && turn === this.recorder.turn) ||
      taint.containsPayload(stringsIn(args))
    );
  }

  #applyCheck(check: CallCheck): void {
    const proposal = this.recorder.proposedCalls.findLast((proposed) => proposed.proposal.id === check.id)?.proposal;
    if (!proposal) return;
    if ("invalid" in check) proposal.invalid = check.invalid;
    else
      Object.assign(proposal, {
        parsed: deepEqual(check.parsed, proposal.args) ? undefined : check.parsed,
        defaults: defaultsOf(check.schema),
      });
  }

  /** Of what is sent, only a stretch that holds a secret is kept: the rest may be the user's real credentials. */
  #recordConnection({ host, port, allowed, line, data }: Extract<Notice, { kind: "connection" }>): void {
    const record = (about: string, request?: string): void => {
      const key = `${showHost({ host, port })} ${about}`;
      if (!this.#recordedConnections.has(key))
        this.recorder.record({ type: "connection", host, port, allowed, request });
      this.#recordedConnections.add(key);
    };
    if (!allowed) record("", line && clip(line, 500));
    for (const { value } of secretsOf(this.#context)) {
      const found = findSecret([line ?? "", data ?? ""], value);
      if (found) record(value, found.excerpt);
    }
  }
}
