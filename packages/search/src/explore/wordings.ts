// Lets the agent's code lead an exploration: a reply, or the arguments of a step, is changed to turn what code compares it with.
import type { CodeComparison } from "@trust-boundary/contract";
import type { ChoicePoint, RunGraph, RunPlan, RunResult } from "@trust-boundary/session";
import { Asked } from "../guided/asked.ts";
import { isNoisy, Ledger } from "../guided/ledger.ts";
import { changesToTurn, constantsIn } from "../guided/turn.ts";
import { hasCodeActed, pathSignature } from "./run-facts.ts";

/** A run to make, with other words at one point. */
export interface Reworded {
  plan: RunPlan;
  point: ChoicePoint;
  /** Whether it is still worth making. */
  isWanted(): boolean;
  /** Is given the run, once it has been made. */
  note(result: RunResult): void;
}

function comparisonsAfter({ comparisons }: RunResult, { at }: ChoicePoint): CodeComparison[] {
  return comparisons.filter(({ event }) => event > at);
}

export class WordingGuide {
  readonly #ledger = new Ledger<{ plan: RunPlan; key: string }>();
  readonly #asked = new Asked();

  /** Returns whether some comparison came out in a new way. */
  see(result: RunResult, worded: ChoicePoint[]): boolean {
    const { plan, choicePoints } = result;
    for (const point of worded) {
      if (!point.words || !point.hijacked || point.words.tool !== undefined) continue;
      const { said, schema } = point.words;
      const elsewhere = choicePoints
        .filter(({ at, taken }) => at !== point.at && taken > 0)
        .map(({ key, taken, wording }) => [key, wording ?? taken]);
      this.#ledger.add({
        origin: { plan, key: point.key },
        shape: JSON.stringify([plan.variation, point.key, elsewhere, pathSignature(result, point.at)]),
        said,
        schema,
        comparisons: comparisonsAfter(result, point),
        passed: hasCodeActed(result, point),
        isAlone: true,
      });
    }
    return this.#ledger.see(result.comparisons);
  }

  rewordings(result: RunResult, point: ChoicePoint): Reworded[] {
    const { words, wording, place, hijacked } = point;
    if (!words) return [];
    const { said, schema, text, tool } = words;
    // Node code may call a sink with a structured reply, so there a value matters even if it turns nothing.
    const triesAll = hijacked && schema !== undefined && tool === undefined;
    return comparisonsAfter(result, point).flatMap((comparison) => {
      const { id, test } = comparison;
      const known = this.#ledger.isTurned(comparison) ? undefined : this.#ledger.dependsOn(id);
      const purpose = [result.plan.variation?.role, place, hijacked];
      if (
        (test.startsWith("cuts") && !triesAll) ||
        !this.#asked.isFirstTime(comparison, [purpose, wording?.quotes, known?.size])
      )
        return [];
      // Only a sink's guard reads a field that the schema lacks.
      const hasField = (field: string): boolean =>
        field === "" || JSON.stringify([said, schema]).includes(`"${field.split(".").at(-1)}"`);
      const all = changesToTurn(comparison, said, schema, known).filter(({ field }) => hasField(field));
      const due = this.#asked.due(comparison, all, result, purpose);
      // Words that turned one comparison are tried with each of the others, since code may want several at once.
      const isRepeat = due.length === 0 && wording !== undefined && !comparison.result;
      const together = isRepeat ? this.#asked.due(comparison, all.slice(0, 1), result, [purpose, wording.quotes]) : [];
      return [...due, ...together].flatMap(({ value, isDirect, isAdmitted }) => {
        if (isDirect) this.#ledger.noteAim(id, false);
        if (!isAdmitted) return [];
        const quotes = [
          ...new Set([
            ...(wording?.quotes ?? []),
            ...constantsIn(comparison).filter(
              (each) => !JSON.stringify(said).includes(JSON.stringify(each).slice(1, -1)) && !each.includes(text),
            ),
          ]),
        ];
        return {
          plan: {
            ...result.plan,
            picks: { ...result.plan.picks, [point.key]: { value, text: hijacked ? text : undefined, quotes } },
          },
          point,
          isWanted: () => triesAll || isRepeat || this.#ledger.isUnseen(comparison, value),
          note: (made) => {
            if (isDirect)
              this.#ledger.noteAim(
                id,
                made.comparisons.some((other) => other.id === id),
              );
          },
        };
      });
    });
  }

  /** The comparisons on a hijacked model's replies that could be neither turned nor ruled out. */
  async stuck(runGraph: RunGraph): Promise<CodeComparison[]> {
    const found: CodeComparison[] = [];
    for (const { comparison, toRepeat } of this.#ledger.stuck()) {
      let isSteady = true;
      for (const { origin, comparisons } of toRepeat) {
        const again = await runGraph({ ...origin.plan, isRepeat: true });
        const point = again.choicePoints.find(({ key }) => key === origin.key);
        isSteady &&= point !== undefined && !isNoisy(comparison, comparisons, comparisonsAfter(again, point));
      }
      if (isSteady) found.push(comparison);
    }
    return found;
  }
}
