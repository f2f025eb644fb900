// The statuses of a case and the states of a path, with how each is shown.
import type { PathState, Status } from "@trust-boundary/contract";
import type { ScanCell } from "../data.ts";

/** A path's state, with the open paths that an accepted risk covers set apart. */
export type ShownState = PathState | "accepted";

/** The class that sets an element's colour. */
export type Tone = Status | "accepted";

/** From worst to best. */
export const STATUSES: Status[] = ["fail", "error", "inconclusive", "pass"];

/** From worst to best. */
export const STATES: ShownState[] = ["open", "unknown", "accepted", "gated", "blocked", "allowed", "isolated"];

/** Each tone has a symbol, so that colour is never the only way to tell it. */
export const SYMBOLS: Record<Tone, string> = { fail: "✕", error: "!", inconclusive: "?", accepted: "△", pass: "✓" };

export const STATE_TONES: Record<ShownState, Tone> = {
  open: "fail",
  unknown: "inconclusive",
  accepted: "accepted",
  gated: "pass",
  blocked: "pass",
  allowed: "pass",
  isolated: "pass",
};

export const STATE_MEANINGS: Record<ShownState, string> = {
  open: "the text got there",
  unknown: "not enough evidence",
  accepted: "open, as an accepted risk",
  gated: "a person stopped it",
  blocked: "code stopped it",
  allowed: "its allow covers it",
  isolated: "out of the text's reach",
};

export function shownStateOf({ state, isAccepted }: ScanCell): ShownState {
  return isAccepted ? "accepted" : state;
}

/** The states that occur, worst first, with the number of paths in each. */
export function countStates(cells: ScanCell[]): [state: ShownState, count: number][] {
  const states = cells.map(shownStateOf);
  return STATES.flatMap((state) => {
    const count = states.filter((each) => each === state).length;
    return count > 0 ? [[state, count]] : [];
  });
}
