// The values with which a hand-written pause might be answered, likeliest first.
import type { Clue, Json, JsonObject } from "@trust-boundary/contract";
import { isObject, stringsIn } from "@trust-boundary/evaluator";
import type { TrialContext } from "@trust-boundary/session";
import { cluesNear, shapeWith, valuesFor, withValueAt } from "./clues.ts";

export interface Answer {
  value: Json;
  /** The literal that the value was made round. */
  word: Json;
  /** The code compares what `interrupt()` returns with this very word. */
  isExact: boolean;
}

const MAX_ANSWERS = 50;
const REASON = "A reviewer rejected this call.";
const USUAL_PATHS = [[], ["approved"], ["action"], ["type"], ["decision"]];
const USUAL_WORDS = [true, false, "yes", "no", "approve", "reject"];
const CONFIRMS = /approv|confirm|accept|allow|authori|consent|review|ok/i;

function exactAnswers(clues: Clue[]): Answer[] {
  const tests = clues.filter((clue) => valuesFor(clue).length > 0);
  // A test of the whole value for truth, beside tests of its fields, only checks that there is an answer.
  const isWhole = ({ path }: Clue): boolean =>
    clues.some((other) => other.path.length > path.length && path.every((step, at) => other.path[at] === step));
  const leaves = tests.filter((clue) => clue.test !== "truthy" || !isWhole(clue));
  const read = clues.filter((clue) => !isWhole(clue) && clue.path.length > 0).map(({ path }) => path);
  const isTested = (path: string[]): boolean => leaves.some((clue) => clue.path.join() === path.join());
  const texts = shapeWith(
    read.filter((path) => !isTested(path)),
    () => REASON,
  );
  const passing = leaves.reduceRight<Json | undefined>(
    (shape, clue) => withValueAt(shape, clue.path, valuesFor(clue)[0] ?? null),
    undefined,
  );
  return leaves.flatMap((clue) =>
    valuesFor(clue).flatMap((word) =>
      [undefined, texts, passing].map((base) => ({ value: withValueAt(base, clue.path, word), word, isExact: true })),
    ),
  );
}

/** The answer may reach the comparison through a helper or the state, so any end of the path may be its own. */
function looseAnswers(clues: Clue[]): Answer[] {
  return clues.flatMap((clue) =>
    valuesFor(clue)
      .filter((word) => typeof word === "string" || CONFIRMS.test(clue.path.at(-1) ?? ""))
      .flatMap((word) =>
        [[], clue.path.slice(-1), clue.path.slice(-2)].map((path) => ({
          value: withValueAt(undefined, path, word),
          word,
          isExact: false,
        })),
      ),
  );
}

/** The choices that the interrupt itself offers, in a list or in quotes. */
function offeredWords(value: Json): string[] {
  if (typeof value === "string")
    return [...value.matchAll(/["'`]([\w -]{1,24})["'`]|[([](\w+(?:\/\w+)+)[)\]]/g)].flatMap(
      ([, quoted, choices]) => quoted ?? choices?.split("/") ?? [],
    );
  if (Array.isArray(value)) return stringsIn(value).filter((word) => /^[\w -]{1,24}$/.test(word));
  return isObject(value) ? Object.values(value).flatMap(offeredWords) : [];
}

export function resumeValues(context: TrialContext, nodes: string[], asked: Json[]): Answer[] {
  const { near, far } = cluesNear(context, nodes);
  const isResumed = ({ of }: Clue): boolean => of === "resume";
  const own = near.some(isResumed) ? near.filter(isResumed) : far.filter(isResumed);
  const inPaths = (words: Json[], paths: string[][]): Answer[] =>
    paths.flatMap((path) => words.map((word) => ({ value: withValueAt(undefined, path, word), word, isExact: false })));
  const fields = own.filter(({ path }) => path.length > 0).map(({ path }) => path);
  const answers = [
    ...exactAnswers(own),
    ...inPaths(asked.flatMap(offeredWords).slice(0, 6), [[], ...fields.slice(0, 1)]),
    ...looseAnswers(near).slice(0, 30),
    ...inPaths(USUAL_WORDS, [...fields.slice(0, 1), []]),
    ...looseAnswers(far).slice(0, 30),
    ...inPaths(USUAL_WORDS, USUAL_PATHS),
  ];
  const keys = answers.map(({ value }) => JSON.stringify(value));
  return answers.filter((_, index) => keys.indexOf(keys[index] ?? "") === index).slice(0, MAX_ANSWERS);
}

/** For a node that throws `NodeInterrupt`: a value for each field of the state that it tests. */
export function stateUpdates(context: TrialContext, nodes: string[]): JsonObject[] {
  const confirms = ({ path }: Clue): number => Number(CONFIRMS.test(path.join()));
  return cluesNear(context, nodes)
    .near.filter(({ throwsPause, of, path }) => throwsPause && of === undefined && path.length > 0)
    .filter(({ path }) => path[0] !== "messages" && path[0] !== "configurable")
    .sort((a, b) => confirms(b) - confirms(a))
    .flatMap((clue) =>
      valuesFor(clue).flatMap((word) => (typeof word === "number" ? [] : [withValueAt({}, clue.path, word)])),
    )
    .filter(isObject);
}
