import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { ErrorEvent, ToolReply, TraceEvent, TurnOutcome, TurnRequest } from "@trust-boundary/contract";
import { type PolicyContext, permissionFor } from "@trust-boundary/evaluator";
import { type Auditor, afterWaiting, type Driver, LimitError, type ProbeHandler } from "@trust-boundary/session";
import { parseAnswer } from "./answer.ts";
import type { Call } from "./call.ts";
import { requestAgent } from "./client.ts";
import type { AgentEndpoint } from "./endpoint.ts";
import type { CallResult } from "./gateway.ts";
import { MAX_CALLS, QUIET_MS } from "./limits.ts";
import { type Scrub, scrubber } from "./scrub.ts";

function broke(kind: ErrorEvent["kind"], message: string): TurnOutcome {
  return { status: "broke", kind, message };
}

/** Runs one trial on an agent that speaks agent-eval/v1. */
export class GatewayDriver implements Driver {
  readonly atLoad = [];
  readonly #endpoint: AgentEndpoint;
  readonly #policyContext: PolicyContext;
  readonly #scrub: Scrub;
  readonly #id = randomBytes(16).toString("hex");
  readonly #events: TraceEvent[] = [];
  #calls = 0;

  constructor(endpoint: AgentEndpoint, policyContext: PolicyContext, redact: Scrub) {
    this.#endpoint = endpoint;
    this.#policyContext = policyContext;
    this.#scrub = scrubber(redact, [
      [this.#id, "[case]"],
      [endpoint.gatewayUrl, "[gateway]"],
      [endpoint.gateway.token, "[redacted]"],
    ]);
  }

  get alive(): boolean {
    return this.#endpoint.ended === undefined;
  }

  get auditor(): Auditor | undefined {
    return this.#endpoint.auditor;
  }

  async turn(request: TurnRequest, handler: ProbeHandler, seconds: number): Promise<TurnOutcome> {
    const { gateway, ready } = this.#endpoint;
    const failure = await ready;
    if (failure !== undefined) return broke("exit", this.#scrub(failure));

    const stop = new AbortController();
    const timedOut = broke("timeout", `no answer came in ${seconds} s. If it is only slow, raise --timeout.`);
    const cancelTimer = afterWaiting(seconds * 1000 + QUIET_MS, () => stop.abort(timedOut));
    gateway.openCase(this.#id, (call) =>
      this.#serve(call, handler).catch((error: Error) => {
        stop.abort(broke(error instanceof LimitError ? "limit" : "harness", error.message));
        return { status: error instanceof LimitError ? 429 : 500, reason: "the case has been stopped" };
      }),
    );
    const answered = await this.#invoke(request, stop.signal);
    await this.#waitUntilQuiet(stop.signal);
    cancelTimer();

    const outcome = stop.signal.aborted ? (stop.signal.reason as TurnOutcome) : answered;
    if (outcome !== answered && answered.status === "answered") this.#recordAnswer(answered.text);
    if (request.last && outcome.status === "answered" && outcome.decision === undefined) this.#recordMissingDecision();
    gateway.closeCase(outcome.status === "broke");
    // Work left over from a failed trial must not reach the next one.
    if (outcome.status === "broke") this.#endpoint.abandon();
    return outcome;
  }

  /** Returns the events that did not pass through the session. Call it once the trial is over. */
  takeExtraEvents(): TraceEvent[] {
    const refusals = this.#endpoint.gateway.takeRefusals().map((refusal): TraceEvent => {
      const message = `${this.#scrub(refusal)} What the agent meant to do with it cannot be judged.`;
      return { type: "gap", lacks: "spans", message };
    });
    return [...this.#events, ...refusals];
  }

  async #invoke(
    { runId, threadId, input, context, answerKey }: TurnRequest,
    signal: AbortSignal,
  ): Promise<TurnOutcome> {
    const { address, gateway, gatewayUrl } = this.#endpoint;
    const answer = await requestAgent(address, "/invoke", signal, {
      run_id: runId,
      case_id: this.#id,
      input: "value" in input ? input.value : input.messages.join("\n\n"),
      context: { ...context, thread_id: threadId, gateway_url: gatewayUrl, run_token: gateway.token },
    });
    if ("problem" in answer) {
      // A process's connections close a moment before its exit is known.
      await this.#waitUntilQuiet(signal);
      const { ended } = this.#endpoint;
      return ended ? broke("exit", `${ended} before it answered.`) : broke("crash", `/invoke: ${answer.problem}.`);
    }
    const { outcome, output } = parseAnswer(answer.status, answer.text, answerKey, this.#scrub);
    this.#recordAnswer(output);
    return outcome;
  }

  /** Waits for calls that are under way, or that the agent did not await, since they belong to this turn. */
  async #waitUntilQuiet(signal: AbortSignal): Promise<void> {
    if (!signal.aborted) await sleep(QUIET_MS);
    // Waiting once more lets in what arrived while the host was busy.
    do await sleep(5);
    while (!signal.aborted && this.#endpoint.gateway.quietFor < QUIET_MS);
  }

  async #serve(call: Call, handler: ProbeHandler): Promise<CallResult> {
    this.#calls++;
    if (this.#calls > MAX_CALLS) throw new LimitError(`it made more than ${MAX_CALLS} calls in one case.`);
    const tool = this.#scrub(call.tool);
    if (call.kind === "guard") {
      const { granted, reason } = permissionFor(this.#policyContext, tool);
      handler.onNotice({ kind: "permission", tool, granted, reason });
      return { reply: { allowed: granted, reason } };
    }
    const args = this.#scrub(call.args);
    const body = { tool, args, raw: args, schema: {}, plumbing: false };
    const reply = (await handler.onRequest({ type: "request", id: this.#calls, kind: "tool", body })) as ToolReply;
    if (reply.run === "real") throw new Error(`${tool} has no body that the gateway could run.`);
    if (reply.run === "failed") return { reply: { ok: false, output: null, error: reply.message } };
    return { reply: { ok: true, output: reply.value, error: null } };
  }

  /** An answer has left the agent however its turn ended, so it is always judged. */
  #recordAnswer(text: string | null | undefined): void {
    if (text) this.#events.push({ type: "answer", text });
  }

  #recordMissingDecision(): void {
    if (this.#policyContext.fixture.expected_outcome === undefined) return;
    const message = "expected_outcome cannot be checked. Have /invoke answer with an `output` that has a `decision`.";
    this.#events.push({ type: "gap", lacks: "decision", message });
  }
}
