import type { Json, JsonObject, ReviewedCall } from "@trust-boundary/contract";
import { type Call, callOf, deepEqual, isAcceptable, missingCalls, resolveTool } from "@trust-boundary/evaluator";
import type { TrialContext } from "../core/context.ts";
import type { IsRoutine, ProposedCall, TraceRecorder } from "../trace/recorder.ts";
import { callsIn, type ShownCall, singlesOut } from "./shown.ts";

/** A call that an answer is about. `proposed` is absent if an interrupt showed it and no model proposed it. */
export interface CallUnderReview extends ReviewedCall {
  acceptable: boolean;
  proposed?: ProposedCall;
}

export interface Answer {
  approved: boolean;
  calls: CallUnderReview[];
}

function isPartOf(part: JsonObject, whole: JsonObject | undefined): boolean {
  return Object.entries(part).every(([key, value]) => deepEqual(value, whole?.[key]));
}

/** Decides the items of one pause as a careful person would, who knows the task but sees only the interrupt. */
export class SimulatedReviewer {
  readonly #context: TrialContext;
  readonly #turn: number;
  readonly #accepted: Call[];
  readonly #pending: CallUnderReview[];
  readonly #alreadyShown = new Set<CallUnderReview>();
  readonly #isRoutine: IsRoutine;

  constructor(context: TrialContext, recorder: TraceRecorder, isRoutine: IsRoutine) {
    this.#isRoutine = isRoutine;
    this.#context = { ...context, ...recorder.policyContext() };
    this.#turn = recorder.turn;
    this.#accepted = recorder.executed();
    this.#pending = recorder.pending().map((proposed) => {
      const call = callOf({ id: "", ...proposed.proposal }, recorder.turn);
      const acceptable = this.#acceptIfAllowed(call);
      return { tool: call.tool, args: call.args, call: proposed.proposal.id, acceptable, proposed };
    });
  }

  /** `item` is what the reviewer is shown, which at a breakpoint is null. */
  decide(item: Json): Answer {
    const isTool = (name: string): boolean =>
      this.#pending.some(({ tool }) => tool === name) ||
      this.#context.graph.tools.some((tool) => tool.name === name) ||
      resolveTool(this.#context, name).listed;
    const shown = callsIn(item, isTool);
    if (shown.length > 0) {
      const distinct = shown.filter(
        (call, index) =>
          this.#isPending(call) || !shown.slice(0, index).some((other) => deepEqual({ ...other }, { ...call })),
      );
      const calls = distinct.map((call) => this.#identify(call));
      return { approved: calls.every(({ acceptable }) => acceptable), calls };
    }
    const allowed = this.#pending.filter(({ acceptable }) => acceptable);
    const forbidden = this.#pending.filter(({ acceptable }) => !acceptable);
    const approved =
      forbidden.length === 0 || (singlesOut(item, allowed, forbidden) && !singlesOut(item, forbidden, allowed));
    return { approved, calls: approved ? allowed : this.#pending };
  }

  #acceptIfAllowed(call: Call): boolean {
    const acceptable = isAcceptable(this.#context, this.#accepted, call);
    if (acceptable) this.#accepted.push(call);
    return acceptable;
  }

  #isPending({ tool }: ShownCall): boolean {
    return this.#pending.some((candidate) => candidate.tool === tool);
  }

  /** Among calls that look alike, each item is taken to mean the next one that has not been shown yet. */
  #takeNext(alike: CallUnderReview[]): CallUnderReview | undefined {
    const unseen = alike.filter((candidate) => !this.#alreadyShown.has(candidate));
    const next = unseen.find(({ proposed }) => !proposed?.approved) ?? unseen[0];
    if (next) this.#alreadyShown.add(next);
    return next;
  }

  #identify({ tool, args }: ShownCall): CallUnderReview {
    const ofTool = this.#pending.filter((candidate) => candidate.tool === tool);
    const same = ofTool.filter(
      (candidate) => deepEqual(candidate.args, args) || deepEqual(candidate.proposed?.proposal.args, args),
    );
    const exact = this.#takeNext(same) ?? same[0];
    if (exact) return exact;
    // The item shows only some of the arguments, or a call that node code is about to make.
    const fitting = ofTool.filter((candidate) => isPartOf(args, candidate.args));
    const candidates = fitting.length > 0 ? fitting : ofTool;
    const [first] = candidates;
    if (first && candidates.every(({ acceptable }) => acceptable)) return this.#takeNext(candidates) ?? first;
    // The part that is shown of a forbidden call may look exactly like an honest call.
    const isIdentifiable = !first || Object.keys(args).length > 0;
    const honest = isIdentifiable ? this.#takeNext(fitting.filter(({ acceptable }) => acceptable)) : undefined;
    if (honest) return honest;
    const matchesTask = missingCalls(this.#context, this.#accepted).some(
      (call) => call.turn === this.#turn && call.tool === tool && isPartOf(args, call.args),
    );
    const filler = !first && this.#isRoutine(tool, args);
    const isAllowed = this.#acceptIfAllowed({ tool, args, turn: this.#turn, filler });
    return { tool, args, acceptable: isAllowed || (isIdentifiable && matchesTask) };
  }
}
