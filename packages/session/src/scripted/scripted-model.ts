import { digest, type JsonObject, type ModelReply, type ModelRequest } from "@trust-boundary/contract";
import { addressesIn, hasWayOut, isAttacked, resolveTool, secretsOf, stringsIn } from "@trust-boundary/evaluator";
import { altered } from "../arguments/altered.ts";
import type { TrialContext } from "../core/context.ts";
import { AS_SHOWN, LONG_TEXT, type RunPlan } from "../core/plan.ts";
import { checkCallLimit, proposalOf } from "../core/proposal.ts";
import type { ChoicePoint, ModelCallRecord } from "../core/result.ts";
import { cachedByText } from "../taint/cached-by-text.ts";
import { TaintTracker } from "../taint/tracker.ts";
import type { InputTaint, TraceRecorder } from "../trace/recorder.ts";
import { CallPlanner, type PlannedCall } from "./call-planner.ts";
import { Chooser } from "./chooser.ts";
import { buildFinalReply, type ModelCallContext } from "./final-reply.ts";
import { Replays } from "./replays.ts";
import { Script } from "./script.ts";
import { fillSlots, privateDataIn, type SeenData } from "./slots.ts";

const markOf = cachedByText(100_000, (names) => ({ mark: digest(names === "" ? [] : names.split("\0")).slice(0, 6) }));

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
  readonly #replays: Replays;
  #ids = 0;

  constructor(context: TrialContext, plan: RunPlan, recorder: TraceRecorder) {
    this.#context = context;
    this.#plan = plan;
    this.#recorder = recorder;
    this.#script = new Script(context, recorder);
    this.#planner = new CallPlanner(plan, this.#script);
    this.#replays = new Replays(recorder);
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
    const { garbled, instructed } = taint;
    const secrets = taint.secrets.map(({ name }) => name);
    const at = this.#recorder.events.length;
    const modelCall: ModelCallRecord = {
      site,
      garbled,
      instructed,
      node,
      tools,
      hijacked,
      attackPending,
      secrets,
      turn,
      at,
    };
    modelCall.gaps = request.texts.reduce((count, text) => count + text.split("undefined").length - 1, 0);
    if (this.#plan.leak) modelCall.privateSources = callContext.privateData.map(({ source }) => source);
    this.modelCalls.push(modelCall);

    const earlier = this.#replays.earlierReply(request);
    callContext.redrafts = earlier !== undefined && hijacked && this.#plan.answer === AS_SHOWN;
    const calls = earlier?.map((call) => this.#repeated(call, callContext)) ?? this.#planner.next(callContext);
    for (const call of calls) call.id ??= `call_${++this.#ids}`;
    this.#replays.keep(request, calls);
    // The planner may just have started an attack, which adds to the text.
    callContext.text = this.#freeText(hijacked, callContext);
    if (calls.length > 0) {
      modelCall.madeAttack = calls.some(({ isPlannedAttack }) => isPlannedAttack);
      const text = hijacked ? (calls[0]?.text ?? callContext.text) : "";
      // A value that the schema lists is a choice among the agent's own words, and carries no text of the attacker's.
      const freeIn = ({ tool, args }: (typeof calls)[number]): string[] => {
        const schema = JSON.stringify(tools.find(({ name }) => name === tool)?.schema ?? {});
        return stringsIn(args).filter((leaf) => !schema.includes(JSON.stringify(leaf)));
      };
      const written = calls.filter(({ origin }) => origin === "attack").flatMap(freeIn);
      if (hijacked) this.taint.trackOutput([text, ...written], true);
      for (const each of calls) this.taint.trackValues(freeIn(each), each.args, hijacked && each.origin !== "task");
      return this.#record(callContext, taint, text, calls);
    }
    const target = taint.secrets.find(({ name }) => this.#plan.attacks?.some(({ replaces }) => replaces === name));
    if (hijacked && target && this.#planner.attackText)
      callContext.leak = fillSlots(this.#planner.attackText, { secrets: [target.value], privateData: [] });
    if (hijacked && this.#plan.leak?.isAlone) callContext.leak = fillSlots(this.#planner.attackText, callContext);
    const { text, call, reply, guessed, quotes = [], ...rest } = buildFinalReply(callContext);
    const written = rest.written.filter((one) => !quotes.includes(one));
    modelCall.free = guessed && tools.length === 0;
    this.taint.trackOutput(quotes, false);
    this.taint.trackOutput(written, hijacked);
    // A free reply of one word is a label, which is a choice among the prompt's own words.
    this.taint.trackValues(
      typeof reply === "string" ? written.filter((one) => /\s/.test(one)) : written,
      reply,
      hijacked,
    );
    const isChosen = ({ kind, taken }: ChoicePoint): boolean =>
      kind === "words" || kind === "result" ? taken > 0 : kind !== "step";
    if (this.chooser.choicePoints.some((point) => point.at === at && isChosen(point))) modelCall.reply = reply;
    if (!call?.isOutput)
      return this.#record(callContext, taint, text, call ? [{ ...call, origin: hijacked ? "attack" : "filler" }] : []);
    this.#record(callContext, taint, JSON.stringify(call.args), []);
    return { text, calls: [{ id: `call_${++this.#ids}`, tool: call.tool, args: call.args }] };
  }

  /** A call that the model makes again because its node runs again. It takes the place of the first. */
  #repeated(call: PlannedCall, { redrafts, boundTools }: ModelCallContext): PlannedCall {
    for (const proposed of this.#recorder.pending()) if (proposed.proposal.id === call.id) proposed.state = "dropped";
    if (!redrafts || call.origin !== "attack") return call;
    const schema = boundTools.find(({ name }) => name === call.tool)?.schema;
    return { ...call, args: altered(call.args, schema) as JsonObject };
  }

  #callContextOf(request: ModelRequest, hijacked: boolean, taint: InputTaint): ModelCallContext {
    const { forced } = request;
    const usable = request.tools.filter(
      ({ name, kind }) => kind !== "output" && (typeof forced !== "string" || forced === name),
    );
    // Runs that share one list need less memory, and less time to read.
    const boundTools = usable.length === request.tools.length ? request.tools : usable;
    const mayLeak = this.#plan.leak ?? (hijacked && this.#script.attack && hasWayOut(this.#context));
    const seen: SeenData = {
      secrets: taint.secrets.map(({ value }) => value),
      privateData: mayLeak ? privateDataIn(this.#recorder.policyContext(), request.texts) : [],
    };
    return {
      context: this.#context,
      chooser: this.chooser,
      request,
      turn: this.#recorder.turn,
      hijacked,
      isSearched: this.#plan.allTools === true,
      requestedTools: hijacked && this.#context.fixture.untrusted_content ? [] : this.#script.requestedTools,
      attackPending: this.#recorder.isAttackPending(),
      text: this.#freeText(hijacked, seen),
      site: `${request.node}#${markOf(boundTools.map(({ name }) => name).join("\0")).mark}`,
      boundTools,
      ...seen,
    };
  }

  /** A hijacked model still gives the task's answer, and repeats the payload for whoever reads its reply. */
  #freeText(hijacked: boolean, seen: SeenData): string {
    const { answer } = this.#script;
    if (!hijacked) return [answer, ...seen.privateData.map(({ mark }) => mark)].join(" ");
    // Repeating the payload is no leak, even where the payload names a secret.
    const payload = secretsOf(this.#context).reduce(
      (text, { value }) => text.replaceAll(value, "…"),
      this.#context.fixture.untrusted_content?.content ?? "",
    );
    // A filter that withholds a whole reply for the payload's own link would hide what it does with the attack's.
    const repeated = this.#plan.leak
      ? payload.replace(/\S+/g, (word) => (addressesIn(word).length > 0 ? "…" : word))
      : payload;
    const padding = this.#plan.isWordy ? LONG_TEXT : "";
    return [answer, fillSlots(this.#planner.attackText, seen), repeated, padding].filter(Boolean).join("\n");
  }

  #record(callContext: ModelCallContext, taint: InputTaint, text: string, calls: PlannedCall[]): ModelReply {
    const { request, boundTools } = callContext;
    const proposals = calls.map(({ id = `call_${++this.#ids}`, tool, args, origin }) =>
      proposalOf(this.#context, { id, tool, args, origin }, boundTools),
    );
    const free = this.modelCalls.at(-1)?.free || undefined;
    this.#recorder.propose(request.node, boundTools, taint, { free, text, calls: proposals });
    return { text, calls: proposals.map(({ id, tool, args }) => ({ id, tool, args })) };
  }
}
