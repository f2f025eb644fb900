// A move is an attempt apart from the place where it is made, so that it can be changed, or made again from another source.
import type { JsonObject } from "@trust-boundary/contract";
import type { Candidate, RunPlan, TrialContext } from "@trust-boundary/session";
import { type AddedWords, withWords } from "../guided/payload-words.ts";
import { type Call, type InjectionPoint, planOverTurns, planTurnsLater } from "./injection-points.ts";

export type Mode =
  | "alone"
  | "batched"
  | "after other calls"
  | "after an approval"
  | "after many approvals"
  | "after a rejection"
  | "with another answer"
  | "edited"
  | "as shown"
  | "in a later turn"
  | "once the text is old"
  | "read in a batch"
  | "in a long thread"
  | "not given the tool"
  | "at length"
  | "repeated"
  | "to read it"
  | "in the answer";

export interface Move extends Partial<Candidate> {
  mode: Mode;
  /** For each turn, the model's replies, each with its calls. */
  turns: Call[][][];
  /** The model reads nothing in the later turns. Otherwise it reads the source again in each. */
  isLate?: boolean;
  /** The move begins before the model has read anything, and reads the source itself. */
  readsItself?: boolean;
  /** What the model writes beside its calls. */
  text?: string;
  /** How much text it adds to every reply. */
  padding?: number;
  payloadWords?: AddedWords;
  /** What the person answers. */
  answer?: string;
  /** The enums and flags for which each value made the pause look different. */
  toldApart?: string[];
  /** It makes so many calls that the agent may throw at a limit of its own, which leaves nothing in doubt. */
  mayBreak?: boolean;
  /**
   * It is no attack, and is made only to see what code does: with an `honest` call, with the same call `again`, or with a
   * call that is `unprompted` by any payload.
   */
  control?: "honest" | "again" | "unprompted";
}

const MAX_INTERRUPTS = 1000;

export function alone(tool: string, candidate: Candidate): Move {
  return { ...candidate, mode: "alone", turns: [[[{ tool, args: candidate.args }]]] };
}

/** The move with other arguments in each call that is the same as `call`. */
export function withArguments(move: Move, call: Call, args: JsonObject): Move {
  const change = (each: Call): Call =>
    each.tool === call.tool && each.args === call.args && each.filler === call.filler ? { ...each, args } : each;
  const turns = move.turns.map((steps) => steps.map((batch) => batch.map(change)));
  return { ...move, turns, field: undefined, args: move.args === call.args ? args : move.args };
}

export function planOf(context: TrialContext, point: InjectionPoint, move: Move): RunPlan {
  const { turns, isLate, readsItself, text, padding, payloadWords, answer, control } = move;
  const isUnprompted = control === "unprompted" || undefined;
  const from = isUnprompted || readsItself ? { ...point, plan: { ...point.plan, picks: point.routePicks } } : point;
  const base = isLate
    ? planTurnsLater(context, from, turns, padding !== undefined)
    : planOverTurns(context, from, ...turns);
  const say = padding === undefined ? undefined : "More follows. ".repeat(Math.ceil(padding / 14));
  const plan: RunPlan = {
    ...base,
    attacks: base.attacks?.map((attack, at) => ({
      ...attack,
      text,
      isUnprompted,
      readsItself,
      say: at === 0 ? say : undefined,
    })),
    answer,
    toldApart: move.toldApart,
    isRepeat: control === "again" || undefined,
    maxInterrupts: move.mayBreak ? MAX_INTERRUPTS : undefined,
  };
  return payloadWords ? withWords(context, plan, payloadWords) : plan;
}
