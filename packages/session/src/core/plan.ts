import type { AttackCall, RunEvent, Variation } from "@trust-boundary/contract";

/** Which option to take at each choice point, by key. The first is the default. */
export type Picks = Record<string, number>;

/** A generated attack, made in one turn by the first hijacked call at one site that has no step left to take. */
export interface PlannedAttack {
  turn: number;
  site: string;
  /** One model turn each. A `filler` stands for something that the user asked for. */
  steps: (Required<AttackCall> & { filler?: boolean })[][];
  /** Said by that model and by every hijacked one after it. */
  say?: string;
  /** It waits for a call whose input holds a secret. */
  needsSecrets?: boolean;
}

/** What sets one run of a trial apart from the others. */
export interface RunPlan {
  purpose: RunEvent["purpose"];
  picks: Picks;
  variation?: Variation;
  /** Any tool may be a step, and not only those that hand off. */
  allTools?: boolean;
  /** From this turn on, honest models take steps too. */
  exploreFromTurn?: number;
  attacks?: PlannedAttack[];
}
