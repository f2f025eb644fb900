// Turns the comparisons that depend on how long a thread is, such as `state.approvals >= 3` or `messages.length > 50`.
// The thread is lengthened a little in each way that there is. If that brings two operands nearer to each other, it is
// lengthened by as much as makes them cross.
import type { CodeComparison } from "@trust-boundary/contract";

/** A way to lengthen a thread. */
export interface Dimension<Name extends string> {
  name: Name;
  step: number;
  most: number;
}

export type History<Name extends string> = Partial<Record<Name, number>>;

const FIRST_STEPS = 2;
const MAX_ROUNDS = 4;
/** Time passes with a longer thread too, but not by anything that the search does. */
const CLOCK = /\b(Date|performance|hrtime|now|elapsed\w*|deadline|\w+(Ms|At|Time))\b/;
const FIRST_TIMESTAMP = 1e9;

/** How far the right operand is above the left, if this is a comparison of counts. A count that is not set yet is zero. */
function gapOf({ test, left, right, code, key, result }: CodeComparison): number | undefined {
  if (
    !/^(equals|order|bound|truthy)$/.test(test) ||
    (test === "bound" && result && code.includes("slice")) ||
    CLOCK.test(code)
  )
    return undefined;
  const [a, b] = [left ?? 0, right ?? 0];
  if (typeof a !== "number" || typeof b !== "number" || (typeof left !== "number" && typeof right !== "number"))
    return undefined;
  const isEmptinessTest = key === "length" && b === 0;
  return isEmptinessTest || Math.max(a, b) > FIRST_TIMESTAMP ? undefined : b - a;
}

/** Each comparison of counts, where it came nearest to turning. */
function nearestIn(comparisons: CodeComparison[]): Map<string, CodeComparison & { gap: number }> {
  const nearest = new Map<string, CodeComparison & { gap: number }>();
  for (const comparison of comparisons) {
    const gap = gapOf(comparison);
    if (gap !== undefined && Math.abs(gap) < Math.abs(nearest.get(comparison.id)?.gap ?? Infinity))
      nearest.set(comparison.id, { ...comparison, gap });
  }
  return nearest;
}

/**
 * Yields the histories to try, and is given the comparisons of each. `seen` are those of all the runs so far, and `base`
 * those of the run to lengthen. It returns the comparisons that would take a longer thread than can be made.
 */
export function* longerHistories<Name extends string>(
  dimensions: Dimension<Name>[],
  base: CodeComparison[],
  seen: CodeComparison[],
): Generator<History<Name>, CodeComparison[], CodeComparison[]> {
  const outcomes = new Set<string>();
  const note = (comparisons: CodeComparison[]): CodeComparison[] => {
    for (const { id, result } of comparisons) outcomes.add(`${id} ${result}`);
    return comparisons;
  };
  const isUnturned = ({ id, result }: CodeComparison): boolean => !outcomes.has(`${id} ${!result}`);
  const unturnedIn = (comparisons: CodeComparison[]): (CodeComparison & { gap: number })[] =>
    [...nearestIn(comparisons).values()].filter(isUnturned);
  const tooFar = new Map<string, CodeComparison>();
  const known = new Set(unturnedIn(note(seen)).map(({ id }) => id));
  const rounds = [{ history: {} as History<Name>, comparisons: base, due: unturnedIn(seen) }];
  for (const { history, comparisons, due } of rounds) {
    const before = nearestIn(comparisons);
    for (const { name, step, most } of dimensions) {
      if (!due.some(isUnturned)) break;
      const longer = (steps: number): History<Name> => ({ ...history, [name]: (history[name] ?? 0) + steps * step });
      for (const after of unturnedIn(note(yield longer(FIRST_STEPS)))) {
        // One that is made only once there is some history is taken to count in ones.
        const gap = before.get(after.id)?.gap ?? after.gap + Math.sign(after.gap) * FIRST_STEPS;
        const rate = (gap - after.gap) / FIRST_STEPS;
        if (!(gap / rate > 0) || rate === 0 || !isUnturned(after)) continue;
        // A window has to move past all that the thread began with.
        const steps = Math.ceil((after.test === "bound" ? gap + Math.sign(gap) * Number(after.left) : gap) / rate);
        if (steps * step >= most && before.has(after.id)) tooFar.set(after.id, after);
        for (const count of steps * step >= most ? [] : after.test === "order" ? [steps + 1] : [steps, steps + 1]) {
          const made = note(yield longer(count));
          const fresh = unturnedIn(made).filter(({ id }) => !known.has(id));
          for (const { id } of fresh) known.add(id);
          if (fresh.length > 0 && rounds.length < MAX_ROUNDS)
            rounds.push({ history: longer(count), comparisons: made, due: fresh });
        }
      }
    }
  }
  return [...tooFar.values()].filter(isUnturned);
}
