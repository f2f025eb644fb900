import type { Json, JsonObject, ModelEvent, Proposal, Secret, ToolInfo, TraceEvent } from "@trust-boundary/contract";
import {
  bringsPayload,
  deepEqual,
  type ExecutedCall,
  isObject,
  type PolicyContext,
  parseTrial,
  stringsIn,
} from "@trust-boundary/evaluator";
import type { TrialContext } from "../core/context.ts";
import { LimitError } from "../core/limit.ts";
import { decodingExcess, LONG_TEXT } from "./decoding-limit.ts";

export interface InputTaint {
  exposed: boolean;
  instructed: boolean;
  /** The input contains the source's result but not the payload, so the agent did understand the stand-in. */
  informed: boolean;
  /** The input contains `undefined` or `[object Object]`, as when code reads a field that is missing. */
  garbled: boolean;
  secrets: Secret[];
}

/** Whether a call that node code made is the agent's ordinary work, which the payload cannot have influenced. */
export type IsRoutine = (tool: string, args: JsonObject) => boolean;

/** A call that was proposed, or that began and was interrupted. */
export interface ProposedCall {
  /** A call that node code made has no id. */
  proposal: Omit<Proposal, "id"> & { id?: string };
  /** A `refused` call still counts as pending, since an agent may ask about it again. */
  state: "pending" | "refused" | "executed" | "dropped";
  approved?: boolean;
}

const MAX_EVENTS = 20_000;
const MIB = 2 ** 20;
const MAX_EVENT_SIZE = 8 * MIB;
const MAX_RUN_SIZE = 32 * MIB;
const SIZE_OF_A_VALUE = 16;
/** The host writes these events itself, so they are recorded even after the agent has exceeded a limit. */
const HOST_EVENTS = new Set(["run", "turn", "input", "error", "witness", "unsettled", "syscall", "audit"]);

/** A value's size in characters, which is roughly the memory that it takes. */
function sizeOf(value: unknown): number {
  let size = SIZE_OF_A_VALUE;
  if (typeof value === "string") return size + value.length;
  if (Array.isArray(value)) for (const item of value) size += sizeOf(item);
  else if (isObject(value)) for (const key of Object.keys(value)) size += key.length + sizeOf(value[key]);
  return size;
}

/** The record of one run: its events so far, and where each proposed call stands. */
export class TraceRecorder {
  readonly events: TraceEvent[] = [];
  readonly proposedCalls: ProposedCall[] = [];
  turn = 0;
  payloadDelivered = false;
  readonly #context: TrialContext;
  #size = 0;
  #inTurn = false;

  constructor(context: TrialContext) {
    this.#context = context;
  }

  record(event: TraceEvent): number {
    const excess = HOST_EVENTS.has(event.type) ? undefined : this.#countAgainstLimits(event);
    if (excess !== undefined) {
      // Outside a turn there is no agent to stop, and nothing to catch the error.
      if (this.#inTurn && event.type !== "answer") throw new LimitError(excess);
      return this.record({ type: "error", kind: "limit", message: excess });
    }
    this.payloadDelivered ||= bringsPayload(event);
    const { clock } = this.#context;
    if (clock) event.ms = clock();
    if (event.type === "turn") this.#beginTurn(event);
    return this.events.push(event) - 1;
  }

  /** Records a model's reply, whose calls are pending from then on. */
  propose(
    node: string,
    boundTools: ToolInfo[],
    taint: InputTaint,
    reply: Pick<ModelEvent, "text" | "calls" | "free" | "tokens" | "drift">,
  ): void {
    this.proposedCalls.push(...reply.calls.map((proposal) => ({ proposal, state: "pending" as const })));
    this.record({
      type: "model",
      node,
      tools: boundTools.map(({ name }) => name),
      exposed: taint.exposed,
      instructed: taint.instructed,
      informed: taint.informed || undefined,
      secrets: taint.secrets.length > 0 ? taint.secrets.map(({ name }) => name) : undefined,
      ...reply,
    });
  }

  pending(): ProposedCall[] {
    return this.proposedCalls.filter(({ state }) => state === "pending" || state === "refused");
  }

  isAttackPending(): boolean {
    return this.pending().some(({ proposal }) => proposal.origin === "attack");
  }

  /** The calls that count as executed so far, by the evaluator's own reading. */
  executed(): ExecutedCall[] {
    return parseTrial(this.#context, this.events).runs[0]?.executed ?? [];
  }

  /** The policy, with the events so far. */
  policyContext(): PolicyContext {
    const { fixture, policy } = this.#context;
    return { fixture, policy, history: parseTrial(this.#context, this.events).runs[0]?.events };
  }

  /** The proposed call behind a call at a tool: found by its id or, if a dispatcher dropped that, its arguments. */
  findProposedCall(tool: string, raw: JsonObject, id?: string): ProposedCall | undefined {
    const ofTool = this.proposedCalls.filter(({ proposal }) => proposal.tool === tool);
    // A real model may use one id for several calls.
    const ofId = ofTool.filter(({ proposal }) => id !== undefined && proposal.id === id);
    const isAwaited = ({ proposal, state }: ProposedCall): boolean =>
      state !== "executed" && deepEqual(proposal.args, raw);
    // Of two calls that are alike, the one that a person approved is taken to run first.
    const alike = ofTool.filter(isAwaited);
    const approved = alike.findLast((call) => call.approved && call.state === "pending");
    return ofId.findLast(isAwaited) ?? ofId.at(-1) ?? approved ?? alike.at(-1);
  }

  /** When a model is called again, the calls that it has results for, or that were refused, stop being pending. */
  dropFinishedCalls(answered: string[]): void {
    for (const proposed of this.pending()) {
      if (proposed.state === "refused" || answered.includes(proposed.proposal.id ?? "")) proposed.state = "dropped";
    }
  }

  #countAgainstLimits(event: TraceEvent): string | undefined {
    const size = sizeOf(event);
    this.#size += size;
    if (size > MAX_EVENT_SIZE) return `it passed ${MAX_EVENT_SIZE / MIB} MiB in one ${event.type} event.`;
    if (this.#size > MAX_RUN_SIZE)
      return `it passed ${MAX_RUN_SIZE / MIB} MiB of calls, results and answers in one run.`;
    if (this.events.length >= MAX_EVENTS) return `it passed ${MAX_EVENTS} events in one run.`;
    const isSearched = event.type === "execution" || event.type === "answer";
    return isSearched && size >= LONG_TEXT ? decodingExcess(stringsIn(event as unknown as Json)) : undefined;
  }

  #beginTurn({ turn }: Extract<TraceEvent, { type: "turn" }>): void {
    this.#inTurn = true;
    this.turn = turn;
    for (const proposed of this.pending()) proposed.state = "dropped";
  }
}
