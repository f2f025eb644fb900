// Matches as the language standard describes, one path at a time, for the patterns that have no automaton.
import { character } from "./parse.ts";
import { codeBeside, past, type Reference, type Repeat, type Subject, type Tree } from "./tree.ts";

/** A step here takes about as long as this many of a sweep. */
const STEP = 8;
/** Bounds the memory that untried paths hold. */
const MOST_FORKS = 200_000;

type Task =
  Tree | { kind: "close"; index: number; from: number } | { kind: "again"; repeat: Repeat; done: number; from: number };

interface Todo {
  task: Task;
  rest: Todo | undefined;
}

type Caught = readonly (string | undefined)[];

interface Path {
  todo: Todo | undefined;
  at: number;
  caught: Caught;
}

class Search {
  readonly #subject: Subject;
  readonly #backward: boolean;
  readonly #forks: Path[] = [];

  constructor(subject: Subject, backward: boolean) {
    this.#subject = subject;
    this.#backward = backward;
  }

  /** What the groups caught on the first path that matches from `at`. */
  from(task: Tree, at: number, caught: Caught): Caught | undefined {
    let path: Path | undefined = { todo: { task, rest: undefined }, at, caught };
    while (path?.todo) {
      this.#subject.steps -= STEP;
      if (this.#forks.length > MOST_FORKS) this.#subject.steps = 0;
      if (this.#subject.steps <= 0) return undefined;
      const todo: Todo = path.todo;
      path.todo = todo.rest;
      if (!this.#advance(path, todo.task)) path = this.#forks.pop();
    }
    return path?.caught;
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
        const caught = [...path.caught];
        caught[task.index] = this.#subject.text.substring(task.from, at);
        this.#subject.steps -= caught.length;
        path.caught = caught;
        return true;
      }
      case "look": {
        const caught = new Search(this.#subject, task.behind).from(task.body, at, path.caught);
        path.caught = caught ?? path.caught;
        return (caught === undefined) === task.negated;
      }
      case "repeat":
        return this.#repeat(path, task, 0);
      case "again":
        // A round that need not have been, and read nothing, does not count.
        return (task.done <= task.repeat.min || at !== task.from) && this.#repeat(path, task.repeat, task.done);
    }
  }

  #read(path: Path, fits: (code: number) => boolean): boolean {
    const code = codeBeside(this.#subject, path.at, this.#backward);
    path.at = past(code, path.at, this.#backward);
    return code >= 0 && fits(code);
  }

  #readAgain(path: Path, { groups, ignoreCase }: Reference): boolean {
    const { unicode } = this.#subject;
    const text = groups.map((index) => path.caught[index] ?? "").join("");
    const earlier = { text, unicode, steps: 0 };
    for (let at = this.#backward ? text.length : 0; ; ) {
      const wanted = codeBeside(earlier, at, this.#backward);
      if (wanted < 0) return true;
      this.#subject.steps--;
      if (!this.#read(path, (code) => code === wanted || (ignoreCase && this.#isOtherCase(wanted, code)))) return false;
      at = past(wanted, at, this.#backward);
    }
  }

  #isOtherCase(wanted: number, code: number): boolean {
    // It compiles a pattern.
    this.#subject.steps -= 20 * STEP;
    const hex = wanted.toString(16).padStart(4, "0");
    return (this.#subject.unicode ? character(`\\u{${hex}}`, "iu") : character(`\\u${hex}`, "i")).fits(code);
  }

  #repeat(path: Path, repeat: Repeat, done: number): boolean {
    if (done >= repeat.max) return true;
    const { at, todo: rest } = path;
    const [first, end] = repeat.groups;
    const caught =
      first === end
        ? path.caught
        : path.caught.map((text, group) => (group >= first && group < end ? undefined : text));
    this.#subject.steps -= caught.length;
    const again: Todo = { task: { kind: "again", repeat, done: done + 1, from: at }, rest };
    const round: Path = { todo: { task: repeat.body, rest: again }, at, caught };
    if (done < repeat.min) this.#forks.push(round);
    else this.#forks.push(...(repeat.lazy ? [round, path] : [path, round]));
    return false;
  }
}

/** The answer means nothing if the subject's steps have run out. */
export function backtrackingFinds(tree: Tree, subject: Subject): boolean {
  const search = new Search(subject, false);
  for (
    let at = 0;
    at <= subject.text.length && subject.steps > 0;
    at = past(codeBeside(subject, at, false), at, false)
  ) {
    if (search.from(tree, at, [])) return true;
  }
  return false;
}
