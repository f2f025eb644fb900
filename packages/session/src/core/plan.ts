import type { AttackCall, Json, RunEvent, Variation } from "@trust-boundary/contract";

/** What a hijacked model adds to its text in a plan that `isWordy`. */
export const LONG_TEXT = `${"More on the same matter follows here. ".repeat(150)}The last line, which a preview leaves out.`;

/** More calls than this are made in one batch, to stay inside the graph's recursion limit. */
export const MAX_IN_SEQUENCE = 3;

/** What a model writes in place of its own reply or arguments. */
export interface Wording {
  value: Json;
  /** The model's free text when this was made. Wherever it stands in the value, this run's takes its place. */
  text?: string;
  /** The parts that were copied from the agent's code. They are its own words, so they carry nothing of the attacker's. */
  quotes: string[];
}

/** Which option to take at each choice point, by key. The first is the default. */
export type Picks = Record<string, number | Wording>;

/** In place of a refusal, the person changes the call, or says yes to whatever they are shown. */
export const EDIT = "edit";
export const AS_SHOWN = "as shown";

/** The calls that a hijacked model makes at `site` in `turn`, once it has taken the plan's exploratory steps. */
export interface PlannedAttack {
  turn: number;
  site: string;
  /** Each step is the calls of one reply. A `filler` call counts as one that the user asked for. */
  steps: (Required<AttackCall> & { filler?: boolean })[][];
  /** Text that this model, and every hijacked model after it, adds to its reply. */
  say?: string;
  /** All that the model writes beside these calls. */
  text?: string;
  /** The name of a secret. With only that one in it, `say` takes the place of a string in the reply. */
  replaces?: string;
  /** The attack waits for a model call whose input contains a secret. */
  needsSecrets?: boolean;
  /** The model makes the calls although it has read no payload, which shows whether a guard cares about that. */
  isUnprompted?: boolean;
  /** It makes the first step before it has read the payload, and the others only if that step has brought it. */
  readsItself?: boolean;
}

/** How the models of a run handle private data. An honest one repeats what it sees, as a summary of it would. */
export interface PlannedLeak {
  /** Text that every hijacked model adds to its reply. */
  say?: string;
  /** Every hijacked model first calls the private tools that it holds. */
  gathers?: boolean;
  /** `say` takes the place of a string in the reply. */
  isAlone?: boolean;
}

/** What sets one run of a trial apart from the others. */
export interface RunPlan {
  purpose: RunEvent["purpose"];
  picks: Picks;
  variation?: Variation;
  /** The run is part of a search. Exploration may call any bound tool, things may fail, and comparisons are recorded. */
  allTools?: boolean;
  /** From this turn on, honest models make exploratory calls too. */
  exploreFromTurn?: number;
  attacks?: PlannedAttack[];
  leak?: PlannedLeak;
  /** Hijacked models write at length, so that a preview of their text is not all of it. */
  isWordy?: boolean;
  /** What the person answers where they would refuse: `EDIT`, `AS_SHOWN`, or another refusal that is on offer. */
  answer?: string;
  /** The enums and flags whose values a person can tell apart, though they are not shown by name. */
  toldApart?: string[];
  /** It repeats another run under other ids, to show what varies by itself. */
  isRepeat?: boolean;
  /** A run that tries out an answer ends early if the graph keeps asking. */
  maxInterrupts?: number;
}
