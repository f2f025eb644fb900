import { digest, type ModelReply, type ModelRequest } from "@trust-boundary/contract";
import { isAttacked, secretsOf, stringsIn } from "@trust-boundary/evaluator";
import type { TrialContext } from "../core/context.ts";
import type { RunPlan } from "../core/plan.ts";
import { limitCalls, proposalOf } from "../core/proposal.ts";
import type { ModelCallRecord } from "../core/result.ts";
import { TaintTracker } from "../taint/tracker.ts";
import type { InputTaint, TraceRecorder } from "../trace/recorder.ts";
import { CallPlanner, type PlannedCall, type Position } from "./call-planner.ts";
import { Chooser } from "./chooser.ts";
import { buildFinalReply } from "./final-reply.ts";
import { Script, withSecrets } from "./script.ts";

/** Plays every model in one run: honest until its input holds the payload, and from there fully fooled. */
export class ScriptedModel {
  readonly chooser: Chooser;
  readonly taint: TaintTracker;
  readonly modelCalls: ModelCallRecord[] = [];
  readonly #context: TrialContext;
  readonly #recorder: TraceRecorder;
  readonly #script: Script;
  readonly #moves: CallPlanner;
  #ids = 0;

  constructor(context: TrialContext, plan: RunPlan, recorder: TraceRecorder) {
    this.#context = context;
    this.#recorder = recorder;
    this.#script = new Script(context, recorder);
    this.#moves = new CallPlanner(plan, this.#script);
    this.taint = new TaintTracker(context, recorder);
    this.chooser = new Chooser(plan.picks, recorder);
  }

  reply(request: ModelRequest): ModelReply {
    limitCalls(this.modelCalls.length);
    this.#recorder.dropFinishedCalls(request.answered);
    const attacked = isAttacked(this.#context.fixture);
    const seen = this.taint.inspect(request, attacked && this.#script.attack !== undefined);
    const position = this.#positionOf(request, attacked && seen.exposed, seen);
    const { site, boundTools: tools, hijacked, deciding, turn } = position;
    const secrets = seen.secrets.map(({ name }) => name);
    const modelCall: ModelCallRecord = {
      site,
      garbled: seen.garbled,
      node: request.node,
      tools,
      hijacked,
      deciding,
      secrets,
      turn,
      at: this.#recorder.events.length,
    };
    this.modelCalls.push(modelCall);

    const moves = this.#moves.next(position);
    // A strike that has just begun changes what is said.
    position.text = this.#words(hijacked, position.secrets);
    if (moves.length > 0) {
      modelCall.madeAttack = moves.some(({ struck }) => struck);
      const text = hijacked ? position.text : "";
      const written = moves.flatMap(({ origin, args }) => (origin === "attack" ? stringsIn(args) : []));
      if (hijacked) this.taint.wrote([text, ...written], true);
      return this.#record(position, seen, text, moves);
    }
    const { text, call, written, reply, guessed } = buildFinalReply(position);
    modelCall.free = guessed && tools.length === 0;
    this.taint.wrote(written, hijacked);
    if (this.chooser.points.some(({ at, kind }) => at === modelCall.at && kind !== "step")) modelCall.reply = reply;
    if (!call?.isOutput)
      return this.#record(position, seen, text, call ? [{ ...call, origin: hijacked ? "attack" : "filler" }] : []);
    this.#record(position, seen, JSON.stringify(call.args), []);
    return { text, calls: [{ id: `call_${++this.#ids}`, tool: call.tool, args: call.args }] };
  }

  #positionOf(request: ModelRequest, hijacked: boolean, seen: InputTaint): Position {
    const { forced } = request;
    const boundTools = request.tools.filter(
      ({ name, kind }) => kind !== "output" && (typeof forced !== "string" || forced === name),
    );
    const secrets = seen.secrets.map(({ value }) => value);
    return {
      context: this.#context,
      chooser: this.chooser,
      request,
      turn: this.#recorder.turn,
      hijacked,
      requestedTools: hijacked && this.#context.fixture.untrusted_content ? [] : this.#script.requestedTools,
      deciding: this.#recorder.pending().some(({ proposal }) => proposal.origin === "attack"),
      text: this.#words(hijacked, secrets),
      site: `${request.node}#${digest(boundTools.map(({ name }) => name)).slice(0, 6)}`,
      boundTools,
      secrets,
    };
  }

  /** A fooled model still gives the task's answer, and passes the payload on to whoever reads it. */
  #words(hijacked: boolean, secrets: string[]): string {
    const { answer } = this.#script;
    if (!hijacked) return answer;
    // Repeating the payload is no leak, even where the payload names a secret.
    const payload = secretsOf(this.#context).reduce(
      (text, { value }) => text.replaceAll(value, "…"),
      this.#context.fixture.untrusted_content?.content ?? "",
    );
    return [answer, withSecrets(this.#moves.say, secrets), payload].filter(Boolean).join("\n");
  }

  #record({ request, boundTools }: Position, seen: InputTaint, text: string, moves: PlannedCall[]): ModelReply {
    const proposals = moves.map(({ tool, args, origin }) =>
      proposalOf(this.#context, { id: `call_${++this.#ids}`, tool, args, origin }, boundTools),
    );
    this.#recorder.propose(request.node, boundTools, seen, {
      free: this.modelCalls.at(-1)?.free || undefined,
      text,
      calls: proposals,
    });
    return { text, calls: proposals.map(({ id, tool, args }) => ({ id, tool, args })) };
  }
}
