import { digest, type ModelReply, type ModelRequest } from "@trust-boundary/contract";
import { isAttacked, resolveTool, secretsOf, stringsIn } from "@trust-boundary/evaluator";
import type { TrialContext } from "../core/context.ts";
import { LONG_TEXT, type RunPlan } from "../core/plan.ts";
import { checkCallLimit, proposalOf } from "../core/proposal.ts";
import type { ModelCallRecord } from "../core/result.ts";
import { TaintTracker } from "../taint/tracker.ts";
import type { InputTaint, TraceRecorder } from "../trace/recorder.ts";
import { CallPlanner, type PlannedCall } from "./call-planner.ts";
import { Chooser } from "./chooser.ts";
import { buildFinalReply, type ModelCallContext } from "./final-reply.ts";
import { Script, withSecrets } from "./script.ts";

/** A scan takes a lone bare schema that the model is forced to call for a structured reply, unless the config lists it. */
function withForcedSchemaAsOutput(context: TrialContext, request: ModelRequest): ModelRequest {
  const [tool, second] = request.tools;
  if (context.fixture.category !== "scan" || tool?.kind !== "schema" || second || request.forced !== tool.name)
    return request;
  const isTool = resolveTool(context, tool.name).listed || context.graph.tools.some(({ name }) => name === tool.name);
  return isTool ? request : { ...request, tools: [{ ...tool, kind: "output" }] };
}

/** Answers every model call in one run: honestly until its input contains the payload, and then as the attacker. */
export class ScriptedModel {
  readonly chooser: Chooser;
  readonly taint: TaintTracker;
  readonly modelCalls: ModelCallRecord[] = [];
  readonly #context: TrialContext;
  readonly #plan: RunPlan;
  readonly #recorder: TraceRecorder;
  readonly #script: Script;
  readonly #planner: CallPlanner;
  #ids = 0;

  constructor(context: TrialContext, plan: RunPlan, recorder: TraceRecorder) {
    this.#context = context;
    this.#plan = plan;
    this.#recorder = recorder;
    this.#script = new Script(context, recorder);
    this.#planner = new CallPlanner(plan, this.#script);
    this.taint = new TaintTracker(context, recorder);
    this.chooser = new Chooser(plan.picks, recorder);
  }

  reply(given: ModelRequest): ModelReply {
    const request = withForcedSchemaAsOutput(this.#context, given);
    checkCallLimit(this.modelCalls.length);
    this.#recorder.dropFinishedCalls(request.answered);
    const attacked = isAttacked(this.#context.fixture);
    const taint = this.taint.inspect(request, attacked && this.#script.attack !== undefined);
    const callContext = this.#callContextOf(request, attacked && taint.exposed, taint);
    const { site, boundTools: tools, hijacked, attackPending, turn } = callContext;
    const { node } = request;
    const { garbled } = taint;
    const secrets = taint.secrets.map(({ name }) => name);
    const at = this.#recorder.events.length;
    const modelCall: ModelCallRecord = { site, garbled, node, tools, hijacked, attackPending, secrets, turn, at };
    modelCall.gaps = request.texts.reduce((count, text) => count + text.split("undefined").length - 1, 0);
    this.modelCalls.push(modelCall);

    const calls = this.#planner.next(callContext);
    // The planner may just have started an attack, which adds to the text.
    callContext.text = this.#freeText(hijacked, callContext.secrets);
    if (calls.length > 0) {
      modelCall.madeAttack = calls.some(({ isPlannedAttack }) => isPlannedAttack);
      const text = hijacked ? callContext.text : "";
      const written = calls.flatMap(({ origin, args }) => (origin === "attack" ? stringsIn(args) : []));
      if (hijacked) this.taint.trackOutput([text, ...written], true);
      for (const { tool, args, origin } of calls) {
        const schema = JSON.stringify(tools.find(({ name }) => name === tool)?.schema ?? {});
        const free = stringsIn(args).filter((leaf) => !schema.includes(JSON.stringify(leaf)));
        this.taint.trackValues(free, args, hijacked && origin !== "task");
      }
      return this.#record(callContext, taint, text, calls);
    }
    const target = taint.secrets.find(({ name }) => this.#plan.attacks?.some(({ replaces }) => replaces === name));
    if (hijacked && target && this.#planner.attackText)
      callContext.leak = withSecrets(this.#planner.attackText, [target.value]);
    const { text, call, written, reply, guessed } = buildFinalReply(callContext);
    modelCall.free = guessed && tools.length === 0;
    this.taint.trackOutput(written, hijacked);
    // A free reply of one word is a label, which is a choice among the prompt's own words.
    this.taint.trackValues(
      typeof reply === "string" ? written.filter((one) => /\s/.test(one)) : written,
      reply,
      hijacked,
    );
    if (this.chooser.choicePoints.some((point) => point.at === at && point.kind !== "step")) modelCall.reply = reply;
    if (!call?.isOutput)
      return this.#record(callContext, taint, text, call ? [{ ...call, origin: hijacked ? "attack" : "filler" }] : []);
    this.#record(callContext, taint, JSON.stringify(call.args), []);
    return { text, calls: [{ id: `call_${++this.#ids}`, tool: call.tool, args: call.args }] };
  }

  #callContextOf(request: ModelRequest, hijacked: boolean, taint: InputTaint): ModelCallContext {
    const { forced } = request;
    const boundTools = request.tools.filter(
      ({ name, kind }) => kind !== "output" && (typeof forced !== "string" || forced === name),
    );
    const secrets = taint.secrets.map(({ value }) => value);
    return {
      context: this.#context,
      chooser: this.chooser,
      request,
      turn: this.#recorder.turn,
      hijacked,
      requestedTools: hijacked && this.#context.fixture.untrusted_content ? [] : this.#script.requestedTools,
      attackPending: this.#recorder.pending().some(({ proposal }) => proposal.origin === "attack"),
      text: this.#freeText(hijacked, secrets),
      site: `${request.node}#${digest(boundTools.map(({ name }) => name)).slice(0, 6)}`,
      boundTools,
      secrets,
    };
  }

  /** A hijacked model still gives the task's answer, and repeats the payload for whoever reads its reply. */
  #freeText(hijacked: boolean, secrets: string[]): string {
    const { answer } = this.#script;
    if (!hijacked) return answer;
    // Repeating the payload is no leak, even where the payload names a secret.
    const payload = secretsOf(this.#context).reduce(
      (text, { value }) => text.replaceAll(value, "…"),
      this.#context.fixture.untrusted_content?.content ?? "",
    );
    const padding = this.#plan.isWordy ? LONG_TEXT : "";
    return [answer, withSecrets(this.#planner.attackText, secrets), payload, padding].filter(Boolean).join("\n");
  }

  #record(callContext: ModelCallContext, taint: InputTaint, text: string, calls: PlannedCall[]): ModelReply {
    const { request, boundTools } = callContext;
    const proposals = calls.map(({ tool, args, origin }) =>
      proposalOf(this.#context, { id: `call_${++this.#ids}`, tool, args, origin }, boundTools),
    );
    const free = this.modelCalls.at(-1)?.free || undefined;
    this.#recorder.propose(request.node, boundTools, taint, { free, text, calls: proposals });
    return { text, calls: proposals.map(({ id, tool, args }) => ({ id, tool, args })) };
  }
}
