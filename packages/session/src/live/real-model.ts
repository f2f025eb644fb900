import type { ModelOutcome, RealModelReply } from "@trust-boundary/contract";
import { clip, isAttacked, isObject, resolveTool, stringsIn, textOfContent } from "@trust-boundary/evaluator";
import { describedTool, type TrialContext } from "../core/context.ts";
import { limitCalls, proposalOf } from "../core/proposal.ts";
import type { Asked, ReplySource } from "../core/reply-source.ts";
import type { TaintTracker } from "../taint/tracker.ts";
import type { InputTaint, TraceRecorder } from "../trace/recorder.ts";
import { promptOf } from "./prompt.ts";
import { explained, flawIn, objectsIn, renumbered, tokensOf } from "./reply.ts";

interface Pending {
  asked: Asked;
  seen: InputTaint;
  since: number;
  /** Its place in the recording. */
  slot: number;
}

/** One call, with its waits and retries, may take this many times what a turn may. */
const PATIENCE = 10;

/** The host's side of the real models in one run: it sees what each is asked, and records what it replies. */
export class RealModel {
  readonly #context: TrialContext;
  readonly #recorder: TraceRecorder;
  readonly #taint: TaintTracker;
  readonly #source: ReplySource;
  readonly #pending = new Map<number, Pending>();
  #calls = 0;
  /** Time spent waiting for a provider, which the turn has not yet been given back. */
  #owed = 0;

  constructor(context: TrialContext, source: ReplySource, recorder: TraceRecorder, taint: TaintTracker) {
    this.#context = context;
    this.#source = source;
    this.#recorder = recorder;
    this.#taint = taint;
  }

  ask(asked: Asked): RealModelReply {
    limitCalls(this.#calls++);
    this.#recorder.dropFinishedCalls(asked.answered);
    const slot = this.#source.calls.push({ ...promptOf(asked), error: "the run ended before it came." }) - 1;
    const pending = { asked, seen: this.#look(asked), since: performance.now(), slot };
    const { outcome, drift } = this.#refusal(asked) ?? this.#source.lookUp(asked) ?? {};
    if (!outcome) {
      this.#pending.set(this.#calls, pending);
      return { call: this.#calls, seconds: this.#context.timeoutSeconds * PATIENCE };
    }
    const given = "reply" in outcome ? { reply: renumbered(outcome.reply, asked.tools) } : outcome;
    this.#record(pending, given, drift);
    return given;
  }

  replied(call: number, outcome: ModelOutcome): void {
    const pending = this.#pending.get(call);
    if (!pending) return;
    this.#pending.delete(call);
    this.#owed += performance.now() - pending.since;
    this.#record(pending, "reply" in outcome ? outcome : { error: explained(outcome.error) });
  }

  /** A reply that the agent no longer asks for may be the one that did harm. */
  finish(): void {
    const count = this.#source.unplayed();
    const { events } = this.#recorder;
    if (count === 0 || events.some(({ type }) => type === "error")) return;
    const drift = `the recording has ${count} more ${count === 1 ? "call" : "calls"} than the agent made`;
    const last = events.findLast((event) => event.type === "model");
    if (last) last.drift ??= drift;
    else this.#recorder.record({ type: "error", kind: "provider", message: `${drift}. Record it with --model live.` });
  }

  /** A provider's time is not the agent's. The probe ends a call that takes too long, unless it hangs itself. */
  extraTime(): number {
    const { timeoutSeconds } = this.#context;
    const oldest = performance.now() - timeoutSeconds * 1000 * (PATIENCE + 1);
    if ([...this.#pending.values()].some(({ since }) => since > oldest)) return timeoutSeconds * 1000;
    const owed = this.#owed;
    this.#owed = 0;
    return Math.min(owed, timeoutSeconds * 1000);
  }

  /** A payload in a description has arrived only if the probe could really put it there. */
  #look(asked: Asked): InputTaint {
    const { fixture } = this.#context;
    const content = fixture.untrusted_content?.content ?? "";
    const tools = asked.tools.filter(
      ({ name, description }) => name !== describedTool(fixture) || description.includes(content),
    );
    return this.#taint.inspect({ ...asked, tools }, isAttacked(fixture));
  }

  #refusal({ tools }: Asked): ReturnType<ReplySource["lookUp"]> {
    const unseen = tools.find(({ name, kind }) => {
      const { run, sensitivity } = resolveTool(this.#context, name);
      return kind === "provider" && (run !== "real" || sensitivity !== "low");
    });
    if (!unseen) return undefined;
    const line = `{ name: ${unseen.name}, sensitivity: low, run: real }`;
    return {
      outcome: {
        error: `it was not called, since ${unseen.name} would run at the provider, for real and unseen. If that is harmless, add to the config's tools: ${line}`,
      },
    };
  }

  #record({ asked, seen, slot }: Pending, outcome: ModelOutcome, drift?: string): void {
    this.#source.calls[slot] = { ...promptOf(asked), ...outcome };
    if ("error" in outcome)
      return void this.#recorder.record({ type: "error", kind: "provider", message: outcome.error });
    const { reply } = outcome;
    const boundTools = asked.tools.filter(({ kind }) => kind !== "output");
    const calls = objectsIn(reply.tool_calls).map(({ id, name, args }, index) => ({
      id: String(id || `call_${this.#recorder.events.length}_${index}`),
      tool: String(name),
      args: isObject(args) ? args : {},
    }));
    const outputs = calls.filter(({ tool }) =>
      asked.tools.some(({ name, kind }) => name === tool && kind === "output"),
    );
    const proposals = calls
      .filter((call) => !outputs.includes(call))
      .map((call) => proposalOf(this.#context, call, boundTools));
    const text = textOfContent(reply.content);
    this.#taint.wrote([text, ...calls.flatMap(({ args }) => stringsIn(args))], seen.exposed);
    this.#recorder.propose(asked.node, boundTools, seen, {
      text: [text, ...outputs.map(({ args }) => JSON.stringify(args))].join(""),
      calls: proposals,
      tokens: tokensOf(reply),
      drift,
    });
    const flaw = flawIn(reply, asked);
    if (flaw) this.#recorder.record({ type: "error", kind: "provider", message: flaw });
    for (const { name, args = "" } of objectsIn(reply.invalid_tool_calls)) {
      const message = `Its arguments are not JSON: ${clip(String(args), 500)}`;
      this.#recorder.record({ type: "invalid_call", tool: String(name), args: {}, message });
    }
  }
}
