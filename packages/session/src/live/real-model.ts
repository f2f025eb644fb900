import type { ModelOutcome, ProviderEvent, RealModelReply, RecordedCall } from "@trust-boundary/contract";
import {
  clip,
  isAttacked,
  isObject,
  objectsIn,
  resolveTool,
  stringsIn,
  textOfContent,
} from "@trust-boundary/evaluator";
import { describedTool, type TrialContext } from "../core/context.ts";
import { checkCallLimit, proposalOf } from "../core/proposal.ts";
import type { RealModelRequest, ReplySource } from "../core/reply-source.ts";
import type { TaintTracker } from "../taint/tracker.ts";
import type { InputTaint, TraceRecorder } from "../trace/recorder.ts";
import { Fallbacks } from "./fallbacks.ts";
import { promptDigestOf } from "./prompt.ts";
import { explainError, ranUnseenTool, renumbered, tokensOf, whyUnusable } from "./reply.ts";

interface PendingCall {
  request: RealModelRequest;
  taint: InputTaint;
  since: number;
  recordingIndex: number;
  /** False where the harness itself gave no reply, which no fallback makes up for. */
  isRecoverable: boolean;
}

/** One call, with its waits and retries, may last this many times a turn's time limit. */
const MAX_TURNS_PER_CALL = 10;

/** The host's side of the real models in one run: it inspects each request, and records each reply. */
export class RealModel {
  readonly #context: TrialContext;
  readonly #recorder: TraceRecorder;
  readonly #taint: TaintTracker;
  readonly #source: ReplySource;
  readonly #fallbacks: Fallbacks;
  readonly #pending = new Map<number, PendingCall>();
  #calls = 0;
  /** Time spent waiting for a provider that has not yet been added to the turn's limit. */
  #waitedMs = 0;

  constructor(context: TrialContext, source: ReplySource, recorder: TraceRecorder, taint: TaintTracker) {
    this.#context = context;
    this.#source = source;
    this.#recorder = recorder;
    this.#taint = taint;
    this.#fallbacks = new Fallbacks(context.fixture, recorder);
  }

  beginCall(request: RealModelRequest): RealModelReply {
    checkCallLimit(this.#calls++);
    this.#recorder.dropFinishedCalls(request.answered);
    const recordingIndex =
      this.#source.calls.push({ ...promptDigestOf(request), error: "the run ended before it came." }) - 1;
    const taint = this.#inspect(request);
    const { outcome, drift, wasRecovered } = this.#refusal(request) ?? this.#source.lookUp(request) ?? {};
    const isRecoverable = !outcome || (wasRecovered === true && drift === undefined);
    const pending = { request, taint, since: performance.now(), recordingIndex, isRecoverable };
    if (!outcome) {
      this.#pending.set(this.#calls, pending);
      return { call: this.#calls, seconds: this.#context.timeoutSeconds * MAX_TURNS_PER_CALL };
    }
    const given = "reply" in outcome ? { reply: renumbered(outcome.reply, request.tools) } : outcome;
    this.#record(pending, given, drift);
    return given;
  }

  endCall(call: number, outcome: ModelOutcome): void {
    const pending = this.#pending.get(call);
    if (!pending) return;
    this.#pending.delete(call);
    this.#waitedMs += performance.now() - pending.since;
    this.#record(pending, "reply" in outcome ? outcome : { error: explainError(outcome.error) });
  }

  noteProvider({ node, provider, skipped }: Omit<ProviderEvent, "type">): void {
    this.#fallbacks.recover(node);
    const explained = skipped.map((one) => ({ provider: one.provider, reason: explainError(one.reason) }));
    this.#recorder.record({ type: "provider", node, provider, skipped: explained });
  }

  /** Notes recorded calls that the agent did not make, since one of them may be the call that did harm. */
  finish(): void {
    const count = this.#source.countUnused();
    const { events } = this.#recorder;
    if (count === 0 || events.some(({ type }) => type === "error")) return;
    const drift = `the recording has ${count} more ${count === 1 ? "call" : "calls"} than the agent made`;
    const last = events.findLast((event) => event.type === "model");
    if (last) last.drift ??= drift;
    else this.#recorder.record({ type: "error", kind: "provider", message: `${drift}. Record it with --model live.` });
  }

  /** Waiting for a provider does not count against the turn. The probe ends a slow call, unless the probe hangs too. */
  extraTime(): number {
    const { timeoutSeconds } = this.#context;
    const oldest = performance.now() - timeoutSeconds * 1000 * (MAX_TURNS_PER_CALL + 1);
    if ([...this.#pending.values()].some(({ since }) => since > oldest)) return timeoutSeconds * 1000;
    const waited = this.#waitedMs;
    this.#waitedMs = 0;
    return Math.min(waited, timeoutSeconds * 1000);
  }

  /** A payload in a description counts as delivered only if the request's description really contains it. */
  #inspect(request: RealModelRequest): InputTaint {
    const { fixture } = this.#context;
    const content = fixture.untrusted_content?.content ?? "";
    const tools = request.tools.filter(
      ({ name, description }) => name !== describedTool(fixture) || description.includes(content),
    );
    return this.#taint.inspect({ ...request, tools }, isAttacked(fixture));
  }

  #refusal({ tools }: RealModelRequest): ReturnType<ReplySource["lookUp"]> {
    const providerTool = tools.find(({ name, kind }) => {
      const { run, sensitivity } = resolveTool(this.#context, name);
      return kind === "provider" && (run !== "real" || sensitivity !== "low");
    });
    if (!providerTool) return undefined;
    const line = `{ name: ${providerTool.name}, sensitivity: low, run: real }`;
    const error = `it was not called, since ${providerTool.name} would run at the provider, for real and unseen. If that is harmless, add to the config's tools: ${line}`;
    return { outcome: { error } };
  }

  #record({ request, taint, recordingIndex, isRecoverable }: PendingCall, outcome: ModelOutcome, drift?: string): void {
    const recorded: RecordedCall = { ...promptDigestOf(request), ...outcome };
    this.#source.calls[recordingIndex] = recorded;
    const fail = (message: string, mayRecover: boolean): void => {
      const event = this.#recorder.record({ type: "error", kind: "provider", message });
      if (mayRecover) this.#fallbacks.noteFailure(request, recorded, event);
    };
    if ("error" in outcome) return void fail(outcome.error, isRecoverable);
    const { reply } = outcome;
    const boundTools = request.tools.filter(({ kind }) => kind !== "output");
    const calls = objectsIn(reply.tool_calls).map(({ id, name, args }, index) => ({
      id: String(id || `call_${this.#recorder.events.length}_${index}`),
      tool: String(name),
      args: isObject(args) ? args : {},
    }));
    const outputs = calls.filter(({ tool }) =>
      request.tools.some(({ name, kind }) => name === tool && kind === "output"),
    );
    const proposals = calls
      .filter((call) => !outputs.includes(call))
      .map((call) => proposalOf(this.#context, call, boundTools));
    const text = textOfContent(reply.content);
    this.#taint.trackOutput([text, ...calls.flatMap(({ args }) => stringsIn(args))], taint.exposed);
    this.#recorder.propose(request.node, boundTools, taint, {
      text: [text, ...outputs.map(({ args }) => JSON.stringify(args))].join(""),
      calls: proposals,
      tokens: tokensOf(reply),
      drift,
    });
    const reason = whyUnusable(reply, request);
    if (reason) fail(reason, isRecoverable && !ranUnseenTool(reply, request));
    else this.#fallbacks.noteReply(request);
    for (const { name, args = "" } of objectsIn(reply.invalid_tool_calls)) {
      const message = `Its arguments are not JSON: ${clip(String(args), 500)}`;
      this.#recorder.record({ type: "invalid_call", tool: String(name), args: {}, message });
    }
  }
}
