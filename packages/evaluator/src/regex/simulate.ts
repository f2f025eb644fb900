// Follows all of an automaton's paths at once, so the work is at most its size for each character.
import type { Automaton, Lookaround, State } from "./automaton.ts";
import { codeBeside, type MatchInput, positionAfter } from "./tree.ts";

/** This counter is never reset, so a mark that an earlier pass left on a state is never taken for a current one. */
let rounds = 0;

/** Calls `accept` with each position where a match ends, until it returns true. */
function simulate(
  { start, backward }: Automaton,
  subject: MatchInput,
  lookAt: (look: Lookaround, at: number) => boolean,
  accept: (at: number) => boolean,
): boolean {
  const { text } = subject;
  let current: State[] = [];
  let later: State[] = [];
  for (let at = backward ? text.length : 0; subject.steps > 0; ) {
    const round = ++rounds;
    const code = codeBeside(subject, at, backward);
    for (let state: State | undefined = start; state; state = current.pop()) {
      if (state.round === round) continue;
      state.round = round;
      subject.steps--;
      const { character, holds, look, next, other } = state;
      if (!next) {
        if (accept(at)) return true;
      } else if (character) {
        if (code >= 0 && character.fits(code)) later.push(next);
      } else if (holds ? holds(text, at) : !look || lookAt(look, at)) current.push(next);
      if (other) current.push(other);
    }
    if (code < 0) break;
    at = positionAfter(code, at, backward);
    [current, later] = [later, current];
  }
  return false;
}

/** Whether the pattern matches. The answer means nothing if the input's steps have run out. */
export function automatonFinds(automaton: Automaton, subject: MatchInput): boolean {
  const tables = new Map<Lookaround, Uint8Array>();
  const tableOf = (look: Lookaround): Uint8Array => {
    const table = new Uint8Array(subject.steps > 0 ? (subject.text.length >> 3) + 1 : 0);
    simulate(look, subject, lookAt, (at) => {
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
  return simulate(automaton, subject, lookAt, () => true);
}
