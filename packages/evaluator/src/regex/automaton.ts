import type { Character, Look, Repeat, Tree } from "./tree.ts";

/** It reads a character, or goes on where its edge or lookaround holds, or else forks. With no `next` it accepts. */
export interface State {
  character?: Character;
  holds?: (text: string, at: number) => boolean;
  look?: Lookaround;
  next?: State;
  other?: State;
  /** The last round of a sweep that came by. */
  round: number;
}

export interface Automaton {
  start: State;
  backward: boolean;
}

export interface Lookaround extends Automaton {
  negated: boolean;
}

/** Counted repeats are written out, and `(a{1000}){1000}` would fill the memory. */
const MOST_PARTS = 50_000;

class Unfit extends Error {}

/** All states have one shape, which keeps the sweep fast. */
function state({ character, holds, look, next, other }: Partial<State>): State {
  return { character, holds, look, next, other, round: 0 };
}

class Builder {
  readonly #looks = new Map<Look, Lookaround>();
  #parts = 0;

  build(tree: Tree, next: State, backward: boolean): State {
    if (++this.#parts > MOST_PARTS) throw new Unfit();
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
        throw new Unfit();
    }
  }

  /** A lookahead holds wherever its body, read from right to left, ends. So one sweep answers it for every place. */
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

/** There is none for a pattern with a backreference, or with huge counts. */
export function automatonOf(tree: Tree): Automaton | undefined {
  try {
    return { start: new Builder().build(tree, state({}), false), backward: false };
  } catch (error) {
    if (error instanceof Unfit) return undefined;
    throw error;
  }
}
