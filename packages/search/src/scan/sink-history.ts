import type { ScanPath } from "@trust-boundary/contract";
import type { Move } from "../attack/moves.ts";
import type { Precedent } from "../attack/precedents.ts";
import type { AttackResult } from "../attack/run-attempts.ts";

/** What the attacks on one sink from earlier sources showed, which saves runs from the next source. */
export class SinkHistory {
  readonly winners: Move[] = [];
  readonly precedents: Precedent[] = [];

  learn({ state }: ScanPath, { success, precedents = [] }: AttackResult): void {
    if (success?.move && !this.winners.includes(success.move)) this.winners.push(success.move);
    if (state !== "open" && state !== "unknown") this.precedents.push(...precedents);
  }
}
