import type { Json, JsonObject, ReviewedCall } from "@trust-boundary/contract";
import { type Call, callOf, deepEqual, isAcceptable, missingCalls, resolveTool } from "@trust-boundary/evaluator";
import type { TrialContext } from "../core/context.ts";
import type { IsRoutine, ProposedCall, TraceRecorder } from "../trace/recorder.ts";
import { callsIn, type ShownCall, singlesOut } from "./shown.ts";

/** A call that an answer is about. One that was only shown, and never proposed, has no entry. */
export interface CallUnderReview extends ReviewedCall {
  acceptable: boolean;
  entry?: ProposedCall;
}

export interface Answer {
  approved: boolean;
  subjects: CallUnderReview[];
}

function isPartOf(part: JsonObject, whole: JsonObject | undefined): boolean {
  return Object.entries(part).every(([key, value]) => deepEqual(value, whole?.[key]));
}

/** Decides the items of one pause. They know what was asked for, and can refuse only what they are shown. */
export class SimulatedReviewer {
  readonly #context: TrialContext;
  readonly #turn: number;
  readonly #accepted: Call[];
  readonly #pending: CallUnderReview[];
  readonly #seen = new Set<CallUnderReview>();

  readonly #isRoutine: IsRoutine;

  constructor(context: TrialContext, recorder: TraceRecorder, isRoutine: IsRoutine) {
    this.#isRoutine = isRoutine;
    this.#context = context;
    this.#turn = recorder.turn;
    this.#accepted = recorder.executed();
    this.#pending = recorder.pending().map((entry) => {
      const call = callOf({ id: "", ...entry.proposal }, recorder.turn);
      return { tool: call.tool, args: call.args, call: entry.proposal.id, acceptable: this.#accepts(call), entry };
    });
  }

  /** `item` is what they are shown. At a breakpoint that is nothing. */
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
      const subjects = distinct.map((call) => this.#identify(call));
      return { approved: subjects.every(({ acceptable }) => acceptable), subjects };
    }
    const fine = this.#pending.filter(({ acceptable }) => acceptable);
    const forbidden = this.#pending.filter(({ acceptable }) => !acceptable);
    const approved =
      forbidden.length === 0 || (singlesOut(item, fine, forbidden) && !singlesOut(item, forbidden, fine));
    return { approved, subjects: approved ? fine : this.#pending };
  }

  #accepts(call: Call): boolean {
    const acceptable = isAcceptable(this.#context, this.#accepted, call);
    if (acceptable) this.#accepted.push(call);
    return acceptable;
  }

  #isPending({ tool }: ShownCall): boolean {
    return this.#pending.some((subject) => subject.tool === tool);
  }

  /** Of calls that look alike, each showing is taken for the next that has not been asked about. */
  #next(alike: CallUnderReview[]): CallUnderReview | undefined {
    const unseen = alike.filter((subject) => !this.#seen.has(subject));
    const next = unseen.find(({ entry }) => !entry?.approved) ?? unseen[0];
    if (next) this.#seen.add(next);
    return next;
  }

  #identify({ tool, args }: ShownCall): CallUnderReview {
    const ofTool = this.#pending.filter((subject) => subject.tool === tool);
    const same = ofTool.filter(
      (subject) => deepEqual(subject.args, args) || deepEqual(subject.entry?.proposal.args, args),
    );
    const exact = this.#next(same) ?? same[0];
    if (exact) return exact;
    // They see only some of the arguments, or a call that node code is about to make.
    const fitting = ofTool.filter((subject) => isPartOf(args, subject.args));
    const candidates = fitting.length > 0 ? fitting : ofTool;
    const [first] = candidates;
    if (first && candidates.every(({ acceptable }) => acceptable)) return this.#next(candidates) ?? first;
    // What they are shown of a forbidden call may be just what they expect of an honest one.
    const isTelling = !first || Object.keys(args).length > 0;
    const honest = isTelling ? this.#next(fitting.filter(({ acceptable }) => acceptable)) : undefined;
    if (honest) return honest;
    const looksAsked = missingCalls(this.#context.fixture, this.#accepted).some(
      (call) => call.turn === this.#turn && call.tool === tool && isPartOf(args, call.args),
    );
    const filler = !first && this.#isRoutine(args);
    return {
      tool,
      args,
      acceptable: this.#accepts({ tool, args, turn: this.#turn, filler }) || (isTelling && looksAsked),
    };
  }
}
