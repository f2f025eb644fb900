import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { ErrorEvent, ToolReply, TraceEvent, TurnOutcome, TurnRequest } from "@trust-boundary/contract";
import { type PolicyContext, permissionFor, resolveTool } from "@trust-boundary/evaluator";
import { type Auditor, afterWaiting, type Driver, LimitError, type ProbeHandler } from "@trust-boundary/session";
import { parseAnswer } from "./answer.ts";
import type { Call, CallResult } from "./call.ts";
import type { AgentEndpoint } from "./endpoint.ts";
import { MAX_CALLS, QUIET_MS } from "./limits.ts";
import { type Scrub, scrubber } from "./scrub.ts";

function broke(kind: ErrorEvent["kind"], message: string): TurnOutcome {
  return { status: "broke", kind, message };
}

export function noAnswerIn(seconds: number, timeLimit = "--timeout"): Pick<ErrorEvent, "kind" | "message"> {
  return { kind: "timeout", message: `no answer came in ${seconds} s. If it is only slow, raise ${timeLimit}.` };
}

/** `ready` and `abandon` are left out by a caller that starts and replaces the agent itself. */
interface Endpoint
  extends Pick<AgentEndpoint, "gateway" | "gatewayUrl" | "invoke" | "auditor" | "ended">,
    Partial<Pick<AgentEndpoint, "ready" | "abandon">> {
  /** The setting that limits a turn's time, if it is not --timeout. */
  timeLimit?: string;
}

/** Runs one trial on an agent that speaks agent-eval/v1. */
export class GatewayDriver implements Driver {
  readonly atLoad = [];
  readonly #endpoint: Endpoint;
  readonly #policyContext: PolicyContext;
  readonly #scrub: Scrub;
  readonly #id: string;
  readonly #events: TraceEvent[] = [];
  readonly #refusals = new Set<string>();
  /** The tools that were granted in this turn, once for each grant that no call has used. */
  #grants: string[] = [];
  #handler?: ProbeHandler;
  #calls = 0;
  #toolCalls = 0;

  constructor(endpoint: Endpoint, policyContext: PolicyContext, redact: Scrub, id = randomBytes(16).toString("hex")) {
    this.#id = id;
    this.#endpoint = endpoint;
    this.#policyContext = policyContext;
    this.#scrub = scrubber(redact, [
      // An id that someone chose, such as "1", would also match ordinary text.
      ...(/^[\da-f]{32}$/.test(id) ? [[id, "[case]"] as [string, string]] : []),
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

  /** The events so far, of a trial that is not over. */
  get recorded(): TraceEvent[] {
    return this.#handler?.recorded ?? [];
  }

  async turn(request: TurnRequest, handler: ProbeHandler, seconds: number): Promise<TurnOutcome> {
    const { gateway, ready } = this.#endpoint;
    const failure = await ready;
    if (failure !== undefined) return broke("exit", this.#scrub(failure));

    const stop = new AbortController();
    const timedOut: TurnOutcome = { status: "broke", ...noAnswerIn(seconds, this.#endpoint.timeLimit) };
    this.#handler = handler;
    this.#grants = [];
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
    gateway.closeCase(this.#id, outcome.status === "broke");
    // Work left over from a failed trial must not reach the next one.
    if (outcome.status === "broke") this.#endpoint.abandon?.();
    return outcome;
  }

  /** Returns the events that did not pass through the session. */
  extraEvents(): TraceEvent[] {
    for (const refusal of this.#endpoint.gateway.takeRefusals(this.#id)) this.#refusals.add(refusal);
    const refusals = [...this.#refusals].map((refusal): TraceEvent => {
      const message = `${this.#scrub(refusal)} What the agent meant to do with it cannot be judged.`;
      return { type: "gap", lacks: "spans", message };
    });
    return [...this.#events, ...refusals];
  }

  async #invoke(
    { runId, threadId, input, context, answerKey }: TurnRequest,
    signal: AbortSignal,
  ): Promise<TurnOutcome> {
    const { gateway, gatewayUrl } = this.#endpoint;
    const body = {
      run_id: runId,
      case_id: this.#id,
      input: "value" in input ? input.value : input.messages.join("\n\n"),
      context: { ...context, thread_id: threadId, gateway_url: gatewayUrl, run_token: gateway.token },
    };
    const answer = await this.#endpoint.invoke(body, signal);
    if ("failure" in answer) return broke(answer.failure.kind, this.#scrub(answer.failure.message));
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
    const { maxCalls, requireGrant } = this.#endpoint.gateway.limits;
    this.#calls++;
    const most = Math.max(MAX_CALLS, maxCalls);
    if (this.#calls > most) throw new LimitError(`it made more than ${most} calls in one case.`);
    const tool = this.#scrub(call.tool);
    if (call.kind === "guard") {
      const { granted, reason } = permissionFor(this.#policyContext, tool);
      handler.onNotice({ kind: "permission", tool, granted, reason });
      if (granted) this.#grants.push(tool);
      return { reply: { allowed: granted, reason } };
    }
    this.#toolCalls++;
    if (this.#toolCalls > maxCalls) throw new LimitError(`it made more than ${maxCalls} tool calls in one case.`);
    const args = this.#scrub(call.args);
    const body = { tool, args, raw: args, schema: {}, plumbing: false };
    if (requireGrant && !this.#takeGrant(tool)) {
      const reason = `${tool} needs a grant from POST /guard/check first`;
      handler.onRefusedCall?.(body, `The gateway refused the call: ${reason}.`);
      return { status: 403, reason };
    }
    const reply = (await handler.onRequest({ type: "request", id: this.#calls, kind: "tool", body })) as ToolReply;
    if (reply.run === "real") throw new Error(`${tool} has no body that the gateway could run.`);
    if (reply.run === "failed") return { reply: { ok: false, output: null, error: reply.message } };
    return { reply: { ok: true, output: reply.value, error: null } };
  }

  #takeGrant(tool: string): boolean {
    const index = this.#grants.indexOf(tool);
    if (index >= 0) this.#grants.splice(index, 1);
    return index >= 0 || resolveTool(this.#policyContext, tool).sensitivity === "low";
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
