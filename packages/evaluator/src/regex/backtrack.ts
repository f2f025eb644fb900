// Matches as the language standard describes, one path at a time, for the patterns that have no automaton.
import { character } from "./parse.ts";
import { codeBeside, type MatchInput, positionAfter, type Reference, type Repeat, type Tree } from "./tree.ts";

/** A step of backtracking takes about as long as this many steps of an automaton. */
const STEP_COST = 8;
/** Bounds the memory that untried paths hold. */
const MAX_FORKS = 200_000;

type Task =
  Tree | { kind: "close"; index: number; from: number } | { kind: "again"; repeat: Repeat; done: number; from: number };

interface Todo {
  task: Task;
  rest: Todo | undefined;
}

type Captures = readonly (string | undefined)[];

interface Path {
  todo: Todo | undefined;
  at: number;
  captures: Captures;
}

class Backtracker {
  readonly #subject: MatchInput;
  readonly #backward: boolean;
  readonly #forks: Path[] = [];

  constructor(subject: MatchInput, backward: boolean) {
    this.#subject = subject;
    this.#backward = backward;
  }

  /** Returns the captures of the first path that matches from `at`. */
  matchFrom(task: Tree, at: number, captures: Captures): Captures | undefined {
    let path: Path | undefined = { todo: { task, rest: undefined }, at, captures };
    while (path?.todo) {
      this.#subject.steps -= STEP_COST;
      if (this.#forks.length > MAX_FORKS) this.#subject.steps = 0;
      if (this.#subject.steps <= 0) return undefined;
      const todo: Todo = path.todo;
      path.todo = todo.rest;
      const hasAdvanced = this.#advance(path, todo.task);
      if (!hasAdvanced) path = this.#forks.pop();
    }
    return path?.captures;
  }

  #advance(path: Path, task: Task): boolean {
    const { at, todo: rest } = path;
    switch (task.kind) {
      case "character":
        return this.#read(path, task.fits);
      case "edge":
        return task.holds(this.#subject.text, at);
      case "reference":
        return this.#readAgain(path, task);
      case "sequence":
        this.#subject.steps -= task.parts.length;
        for (const part of this.#backward ? task.parts : task.parts.toReversed())
          path.todo = { task: part, rest: path.todo };
        return true;
      case "choice":
        for (const part of task.parts.toReversed()) this.#forks.push({ ...path, todo: { task: part, rest } });
        this.#subject.steps -= task.parts.length;
        return false;
      case "group":
        path.todo = { task: task.body, rest: { task: { kind: "close", index: task.index, from: at }, rest } };
        return true;
      case "close": {
        const captures = [...path.captures];
        captures[task.index] = this.#subject.text.substring(task.from, at);
        this.#subject.steps -= captures.length;
        path.captures = captures;
        return true;
      }
      case "look": {
        const captures = new Backtracker(this.#subject, task.behind).matchFrom(task.body, at, path.captures);
        path.captures = captures ?? path.captures;
        return (captures === undefined) === task.negated;
      }
      case "repeat":
        return this.#repeat(path, task, 0);
      case "again":
        // As in the standard, an optional iteration that read nothing fails.
        return (task.done <= task.repeat.min || at !== task.from) && this.#repeat(path, task.repeat, task.done);
    }
  }

  #read(path: Path, fits: (code: number) => boolean): boolean {
    const code = codeBeside(this.#subject, path.at, this.#backward);
    path.at = positionAfter(code, path.at, this.#backward);
    return code >= 0 && fits(code);
  }

  #readAgain(path: Path, { groups, ignoreCase }: Reference): boolean {
    const { unicode } = this.#subject;
    const text = groups.map((index) => path.captures[index] ?? "").join("");
    const earlier = { text, unicode, steps: 0 };
    for (let at = this.#backward ? text.length : 0; ; ) {
      const wanted = codeBeside(earlier, at, this.#backward);
      if (wanted < 0) return true;
      this.#subject.steps--;
      if (!this.#read(path, (code) => code === wanted || (ignoreCase && this.#isOtherCase(wanted, code)))) return false;
      at = positionAfter(wanted, at, this.#backward);
    }
  }

  #isOtherCase(wanted: number, code: number): boolean {
    // This check compiles a RegExp, so it is charged as many steps.
    this.#subject.steps -= 20 * STEP_COST;
    const hex = wanted.toString(16).padStart(4, "0");
    return (this.#subject.unicode ? character(`\\u{${hex}}`, "iu") : character(`\\u${hex}`, "i")).fits(code);
  }

  #repeat(path: Path, repeat: Repeat, done: number): boolean {
    if (done >= repeat.max) return true;
    const { at, todo: rest } = path;
    const [first, end] = repeat.groups;
    const captures =
      first === end
        ? path.captures
        : path.captures.map((text, group) => (group >= first && group < end ? undefined : text));
    this.#subject.steps -= captures.length;
    const again: Todo = { task: { kind: "again", repeat, done: done + 1, from: at }, rest };
    const round: Path = { todo: { task: repeat.body, rest: again }, at, captures };
    if (done < repeat.min) this.#forks.push(round);
    else this.#forks.push(...(repeat.lazy ? [round, path] : [path, round]));
    return false;
  }
}

/** Whether the pattern matches. The answer means nothing if the input's steps have run out. */
export function backtrackingFinds(tree: Tree, subject: MatchInput): boolean {
  const search = new Backtracker(subject, false);
  for (
    let at = 0;
    at <= subject.text.length && subject.steps > 0;
    at = positionAfter(codeBeside(subject, at, false), at, false)
  ) {
    if (search.matchFrom(tree, at, [])) return true;
  }
  return false;
}
