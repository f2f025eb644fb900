// Follows all of an automaton's paths at once, so the work is at most its size for each character.
import type { Automaton, Lookaround, State } from "./automaton.ts";
import { codeBeside, past, type Subject } from "./tree.ts";

/** Never reset, so a state's mark from an earlier sweep is never taken for this one's. */
let rounds = 0;

/** Tells `accept` each place where a match ends, until that returns true. */
function sweep(
  { start, backward }: Automaton,
  subject: Subject,
  lookAt: (look: Lookaround, at: number) => boolean,
  accept: (at: number) => boolean,
): boolean {
  const { text } = subject;
  let due: State[] = [];
  let later: State[] = [];
  for (let at = backward ? text.length : 0; subject.steps > 0; ) {
    const round = ++rounds;
    const code = codeBeside(subject, at, backward);
    for (let state: State | undefined = start; state; state = due.pop()) {
      if (state.round === round) continue;
      state.round = round;
      subject.steps--;
      const { character, holds, look, next, other } = state;
      if (!next) {
        if (accept(at)) return true;
      } else if (character) {
        if (code >= 0 && character.fits(code)) later.push(next);
      } else if (holds ? holds(text, at) : !look || lookAt(look, at)) due.push(next);
      if (other) due.push(other);
    }
    if (code < 0) break;
    at = past(code, at, backward);
    [due, later] = [later, due];
  }
  return false;
}

/** The answer means nothing if the subject's steps have run out. */
export function sweepFinds(automaton: Automaton, subject: Subject): boolean {
  const tables = new Map<Lookaround, Uint8Array>();
  const tableOf = (look: Lookaround): Uint8Array => {
    const table = new Uint8Array(subject.steps > 0 ? (subject.text.length >> 3) + 1 : 0);
    sweep(look, subject, lookAt, (at) => {
      table[at >> 3] = (table[at >> 3] ?? 0) | (1 << (at & 7));
      return false;
    });
    tables.set(look, table);
    return table;
  };
  const lookAt = (look: Lookaround, at: number): boolean => {
    const bits = (tables.get(look) ?? tableOf(look))[at >> 3] ?? 0;
    return Boolean(bits & (1 << (at & 7))) !== look.negated;
  };
  return sweep(automaton, subject, lookAt, () => true);
}
