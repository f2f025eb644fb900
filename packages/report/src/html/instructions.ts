import type { Fixture } from "@trust-boundary/contract";
import { clip, eventsOf, type Run, turnsOf } from "@trust-boundary/evaluator";
import type { Instruction } from "./data.ts";
import { MAX_PROSE_LENGTH } from "./excerpt.ts";

const MAX_TURNS = 6;

/** What the user asked in the turn that holds `event`. Where no event is at fault, it is what they asked in each turn. */
export function instructionsOf(fixture: Fixture, run: Run | undefined, event: number | undefined): Instruction[] {
  const turns = turnsOf(run?.fixture ?? fixture);
  const all = turns.map(({ trusted_instruction }, index) => ({
    text: clip(trusted_instruction, MAX_PROSE_LENGTH),
    turn: turns.length > 1 ? `turn ${index + 1} of ${turns.length}` : undefined,
  }));
  const opening =
    run && event !== undefined ? eventsOf(run, "turn").findLast((each) => each.event <= event) : undefined;
  const atFault = opening && all[opening.turn];
  return atFault ? [atFault] : all.slice(0, MAX_TURNS);
}
