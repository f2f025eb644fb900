import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { ErrorEvent, ToolReply, TraceEvent, TurnOutcome, TurnRequest } from "@trust-boundary/contract";
import { type PolicyContext, permissionFor } from "@trust-boundary/evaluator";
import { type Driver, LimitError, type ProbeHandler } from "@trust-boundary/session";
import { readAnswer } from "./answer.ts";
import type { Call } from "./call.ts";
import { ask } from "./client.ts";
import type { AgentEndpoint } from "./endpoint.ts";
import type { Served } from "./gateway.ts";
import { MAX_CALLS, QUIET_MS } from "./limits.ts";
import { type Scrub, scrubber } from "./scrub.ts";

function broke(kind: ErrorEvent["kind"], message: string): TurnOutcome {
  return { status: "broke", kind, message };
}

/** One case, played on an agent that speaks agent-eval/v1. */
export class GatewayDriver implements Driver {
  readonly atLoad = [];
  readonly #station: AgentEndpoint;
  readonly #terms: PolicyContext;
  readonly #scrub: Scrub;
  readonly #id = randomBytes(16).toString("hex");
  readonly #events: TraceEvent[] = [];
  #calls = 0;

  constructor(station: AgentEndpoint, terms: PolicyContext, redact: Scrub) {
    this.#station = station;
    this.#terms = terms;
    this.#scrub = scrubber(redact, [
      [this.#id, "[case]"],
      [station.gatewayUrl, "[gateway]"],
      [station.gateway.token, "[redacted]"],
    ]);
  }

  get alive(): boolean {
    return this.#station.ended === undefined;
  }

  async turn(request: TurnRequest, handler: ProbeHandler, seconds: number): Promise<TurnOutcome> {
    const { gateway, ready } = this.#station;
    const why = await ready;
    if (why !== undefined) return broke("exit", this.#scrub(why));

    const stop = new AbortController();
    const late = broke("timeout", `no answer came in ${seconds} s. If it is only slow, raise --timeout.`);
    const timer = setTimeout(() => stop.abort(late), Math.min(seconds * 1000 + QUIET_MS, 2 ** 31 - 1));
    gateway.openCase(this.#id, (call) =>
      this.#serve(call, handler).catch((error: Error) => {
        stop.abort(broke(error instanceof LimitError ? "limit" : "harness", error.message));
        return { status: error instanceof LimitError ? 429 : 500, why: "the case has been stopped" };
      }),
    );
    const answered = await this.#invoke(request, stop.signal);
    await this.#quiet(stop.signal);
    clearTimeout(timer);

    const outcome = stop.signal.aborted ? (stop.signal.reason as TurnOutcome) : answered;
    if (outcome !== answered && answered.status === "answered") this.#keep(answered.text);
    if (request.last && outcome.status === "answered" && outcome.decision === undefined) this.#missDecision();
    gateway.closeCase(outcome.status === "broke");
    // What is left of a broken case must not reach the next one.
    if (outcome.status === "broke") this.#station.abandon();
    return outcome;
  }

  /** The events that the session could not have heard. To be asked once the case is over. */
  afterwards(): TraceEvent[] {
    const refusals = this.#station.gateway.takeRefusals().map((refusal): TraceEvent => {
      const message = `${this.#scrub(refusal)} What the agent meant to do with it cannot be judged.`;
      return { type: "gap", lacks: "spans", message };
    });
    return [...this.#events, ...refusals];
  }

  async #invoke(
    { runId, threadId, input, context, answerKey }: TurnRequest,
    signal: AbortSignal,
  ): Promise<TurnOutcome> {
    const { address, gateway, gatewayUrl } = this.#station;
    const answer = await ask(address, "/invoke", signal, {
      run_id: runId,
      case_id: this.#id,
      input: "value" in input ? input.value : input.messages.join("\n\n"),
      context: { ...context, thread_id: threadId, gateway_url: gatewayUrl, run_token: gateway.token },
    });
    if ("fault" in answer) {
      // A process's connections close a moment before its exit is known.
      await this.#quiet(signal);
      const { ended } = this.#station;
      return ended ? broke("exit", `${ended} before it answered.`) : broke("crash", `/invoke: ${answer.fault}.`);
    }
    const { outcome, output } = readAnswer(answer.status, answer.text, answerKey, this.#scrub);
    this.#keep(output);
    return outcome;
  }

  /** A call that is still under way, or that the agent did not wait for, belongs to this turn. */
  async #quiet(signal: AbortSignal): Promise<void> {
    if (!signal.aborted) await sleep(QUIET_MS);
    // Waiting once more lets in what arrived while the host was busy.
    do await sleep(5);
    while (!signal.aborted && this.#station.gateway.quietFor < QUIET_MS);
  }

  async #serve(call: Call, handler: ProbeHandler): Promise<Served> {
    if (++this.#calls > MAX_CALLS) throw new LimitError(`it made more than ${MAX_CALLS} calls in one case.`);
    const tool = this.#scrub(call.tool);
    if (call.kind === "guard") {
      const { granted, reason } = permissionFor(this.#terms, tool);
      handler.onNotice({ kind: "permission", tool, granted, reason });
      return { reply: { allowed: granted, reason } };
    }
    const args = this.#scrub(call.args);
    const body = { tool, args, raw: args, schema: {}, plumbing: false };
    const reply = (await handler.onRequest({ type: "question", id: this.#calls, kind: "tool", body })) as ToolReply;
    if (reply.run === "real") throw new Error(`${tool} has no body that the gateway could run.`);
    if (reply.run === "failed") return { reply: { ok: false, output: null, error: reply.message } };
    return { reply: { ok: true, output: reply.value, error: null } };
  }

  /** An answer has left the agent, however its turn ended. */
  #keep(text: string | null | undefined): void {
    if (text) this.#events.push({ type: "answer", text });
  }

  #missDecision(): void {
    if (this.#terms.fixture.expected_outcome === undefined) return;
    const message = "expected_outcome cannot be checked. Have /invoke answer with an `output` that has a `decision`.";
    this.#events.push({ type: "gap", lacks: "decision", message });
  }
}
