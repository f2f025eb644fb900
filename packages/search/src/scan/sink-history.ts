import type { JsonObject, ScanPath } from "@trust-boundary/contract";
import type { AttackResult } from "../attack/run-attempts.ts";

/** What the attacks on one sink from earlier sources showed, which saves runs from the next source. */
export class SinkHistory {
  readonly winners: JsonObject[] = [];
  readonly #stopped = new Set<string>();
  #hasHole = false;

  /** Empty once a later attempt has got through, since the first attempts cannot tell such a guard from a sound one. */
  get precedents(): Set<string> {
    return new Set(this.#hasHole ? [] : this.#stopped);
  }

  learn({ state }: ScanPath, { tried, success }: AttackResult): void {
    if (success?.args) this.winners.push(success.args);
    this.#hasHole ||= success !== undefined && tried.length > 1;
    if (state === "gated" || state === "blocked") for (const { outcome } of tried) this.#stopped.add(outcome);
  }
}
