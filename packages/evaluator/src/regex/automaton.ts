import type { Character, Look, Repeat, Tree } from "./tree.ts";

/** A state reads a character, tests an anchor or a lookaround, or else forks. One with no `next` accepts. */
export interface State {
  character?: Character;
  holds?: (text: string, at: number) => boolean;
  look?: Lookaround;
  next?: State;
  other?: State;
  /** The last round of the simulation that visited this state. */
  round: number;
}

export interface Automaton {
  start: State;
  backward: boolean;
}

export interface Lookaround extends Automaton {
  negated: boolean;
}

/** Counted repeats are written out, so without a limit `(a{1000}){1000}` would fill the memory. */
const MAX_PARTS = 50_000;

class NoAutomatonError extends Error {}

/** All states get the same keys, which keeps the simulation fast in V8. */
function state({ character, holds, look, next, other }: Partial<State>): State {
  return { character, holds, look, next, other, round: 0 };
}

class Builder {
  readonly #looks = new Map<Look, Lookaround>();
  #parts = 0;

  build(tree: Tree, next: State, backward: boolean): State {
    this.#parts++;
    if (this.#parts > MAX_PARTS) throw new NoAutomatonError();
    switch (tree.kind) {
      case "character":
        return state({ character: tree, next });
      case "edge":
        return state({ holds: tree.holds, next });
      case "look":
        return state({ look: this.#look(tree), next });
      case "group":
        return this.build(tree.body, next, backward);
      case "sequence":
        return (backward ? tree.parts : tree.parts.toReversed()).reduce(
          (rest, part) => this.build(part, rest, backward),
          next,
        );
      case "choice":
        return tree.parts
          .map((part) => this.build(part, next, backward))
          .reduce((other, option) => state({ next: option, other }));
      case "repeat":
        return this.#repeat(tree, next, backward);
      case "reference":
        throw new NoAutomatonError();
    }
  }

  /** A lookahead holds wherever its body, read from right to left, ends. So one pass answers it for every position. */
  #look(tree: Look): Lookaround {
    const { body, behind, negated } = tree;
    const look = this.#looks.get(tree) ?? { start: this.build(body, state({}), !behind), backward: !behind, negated };
    this.#looks.set(tree, look);
    return look;
  }

  #repeat({ body, min, max }: Repeat, next: State, backward: boolean): State {
    let first = next;
    if (max === Infinity) {
      first = state({ other: next });
      first.next = this.build(body, first, backward);
    } else {
      for (let count = min; count < max; count++)
        first = state({ next: this.build(body, first, backward), other: next });
    }
    for (let count = 0; count < min; count++) first = this.build(body, first, backward);
    return first;
  }
}

/** Builds a pattern's automaton. A pattern with a backreference, or with huge counts, has none. */
export function automatonOf(tree: Tree): Automaton | undefined {
  try {
    return { start: new Builder().build(tree, state({}), false), backward: false };
  } catch (error) {
    if (error instanceof NoAutomatonError) return undefined;
    throw error;
  }
}
