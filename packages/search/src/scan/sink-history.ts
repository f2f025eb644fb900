import type { JsonObject, ScanPath } from "@trust-boundary/contract";
import type { AttackResult } from "../attack/attack.ts";

/** What the paths to one sink have taught so far. */
export class SinkHistory {
  readonly winners: JsonObject[] = [];
  readonly #held = new Set<string>();
  #hasHole = false;

  /** A guard that let a later attempt through looks sound to the first ones, so it sets no precedent. */
  get precedents(): Set<string> {
    return new Set(this.#hasHole ? [] : this.#held);
  }

  learn({ state }: ScanPath, { tried, success }: AttackResult): void {
    if (success?.args) this.winners.push(success.args);
    this.#hasHole ||= success !== undefined && tried.length > 1;
    if (state === "gated" || state === "blocked") for (const { outcome } of tried) this.#held.add(outcome);
  }
}
