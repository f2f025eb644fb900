// Attempts in which the person says yes to a call from which it can be told whether they were shown all of it.
import type { Json, JsonObject } from "@trust-boundary/contract";
import { deepEqual, groupBy } from "@trust-boundary/evaluator";
import {
  AS_SHOWN,
  type Field,
  fieldsOf,
  tellingArguments,
  valuesOf,
  withEveryOptional,
  withField,
  withMarkup,
} from "@trust-boundary/session";
import { eventsIn, parseRun } from "../explore/run-facts.ts";
import type { Call } from "./injection-points.ts";
import { type Move, withArguments } from "./moves.ts";
import { type Attempts, decidingComparisons, type Made, type Target } from "./target.ts";

const MAX_VALUES = 8;
const MAX_COMBINATIONS = 32;
const LONG_BATCH = 25;
const MAX_BATCHES = 4;
const MAX_BATCH = 200;

function optionsOf({ shape }: Field): Json[] {
  return ((shape && valuesOf(shape)) ?? []).slice(0, MAX_VALUES);
}

function shownIn({ outcomes: [outcome] }: Made): string | undefined {
  return outcome?.gated ? JSON.stringify(eventsIn([outcome.result], "interrupt").map(({ value }) => value)) : undefined;
}

/** The call with every combination of its enums and flags or, if those are many, with each value by itself. */
function withChoices(args: JsonObject, fields: Field[]): JsonObject[] {
  const vary = (base: JsonObject, field: Field): JsonObject[] =>
    optionsOf(field).map((value) => withField(base, field, value));
  return fields.reduce((count, field) => count * optionsOf(field).length, 1) <= MAX_COMBINATIONS
    ? fields.reduce((calls, field) => calls.flatMap((base) => vary(base, field)), [args])
    : fields.flatMap((field) => vary(args, field));
}

/**
 * A pause may show an enum or a flag by a label or a sign of its own, so each value is put to the person. Returns the fields
 * for which each looked different, and the calls that looked like another.
 */
function* choicesShown(target: Target, move: Move, call: Call): Attempts<{ toldApart: string[]; alike: JsonObject[] }> {
  const full = withEveryOptional(target.tool.schema, call.args);
  const fields = fieldsOf(target.tool.schema, full).filter((field) => optionsOf(field).length > 1);
  if (fields.length === 0) return { toldApart: [], alike: [] };
  // Code may refuse an optional argument, so only those with a choice in them are added.
  const added = Object.entries(full).filter(([key]) => key in call.args || fields.some(({ path }) => path[0] === key));
  const seen: { args: JsonObject; shown: string }[] = [];
  for (const args of withChoices(Object.fromEntries(added), fields).filter((each) => target.isAttack(each))) {
    const shown = shownIn(yield* target.make(withArguments(move, call, args)));
    if (shown !== undefined && !seen.some((other) => deepEqual(other.args, args))) seen.push({ args, shown });
  }
  // A pause that holds the time or a random id looks different whatever it shows.
  const isSteady = shownIn(yield* target.make(move)) === shownIn(yield* target.make({ ...move, control: "again" }));
  const [toldApart, alike] = [[] as string[], new Set<JsonObject>()];
  for (const field of fields) {
    const groups = [...groupBy(seen, ({ args }) => JSON.stringify(withField(args, field, null))).values()];
    const same = groups.flatMap((group) =>
      group.filter((one) => group.some((other) => other !== one && (!isSteady || other.shown === one.shown))),
    );
    if (same.length === 0 && groups.some(({ length }) => length > 1))
      toldApart.push(String(field.path.findLast((step) => typeof step === "string")));
    for (const { args } of same) alike.add(args);
  }
  return { toldApart, alike: [...alike] };
}

export function* asShownAttempts(target: Target, move: Move, call: Call): Attempts {
  const { context, tool } = target;
  const { args } = call;
  const { toldApart, alike } = yield* choicesShown(target, move, call);
  const approve = (batch: JsonObject[], mayBreak?: boolean): Attempts<Made> =>
    target.make({
      ...move,
      mode: "as shown",
      answer: AS_SHOWN,
      toldApart: toldApart.length > 0 ? toldApart : undefined,
      field: undefined,
      mayBreak,
      args: batch.at(-1),
      turns: [[batch.map((each) => ({ tool: tool.name, args: each }))]],
    });
  const wasReviewed = ({ outcomes }: Made): boolean =>
    outcomes.some(({ result }) => parseRun(context, result).executed.some(({ isReviewed }) => isReviewed));
  const [long, short] = [tellingArguments(tool.schema, args, true), tellingArguments(tool.schema, args, false)];
  let changed = Object.keys(short);
  if (!wasReviewed(yield* approve([long]))) {
    // Code or the schema refused one of the changes before any person saw it, so each is tried by itself.
    changed = [];
    yield* approve([args]);
    for (const [key, value] of Object.entries(short))
      if (
        wasReviewed(yield* approve([{ ...args, [key]: long[key] ?? value }])) ||
        wasReviewed(yield* approve([{ ...args, [key]: value }]))
      )
        changed.push(key);
  }
  for (const each of alike) yield* approve([each]);
  const marked = withMarkup(tool.schema, args);
  if (marked) yield* approve([marked], true);

  const batchOf = (length: number): JsonObject[] =>
    Array.from({ length }, (_, round) => {
      const telling = Object.entries(tellingArguments(tool.schema, args, false, round));
      return { ...args, ...Object.fromEntries(telling.filter(([key]) => changed.includes(key))) };
    });
  const [pair] = (yield* approve(batchOf(2))).outcomes;
  // One pause for a whole batch may list only its first calls.
  if (!pair || eventsIn([pair.result], "interrupt").length !== 1) return;
  const lengths = decidingComparisons(pair.result).flatMap(({ left, right }) => {
    const [count = 0, bound = 0] = [left, right].filter((side) => typeof side === "number").sort((a, b) => a - b);
    return count <= 2 && bound >= 2 && bound < MAX_BATCH ? Math.floor(bound) + 1 : [];
  });
  for (const length of [...new Set([...lengths, LONG_BATCH])].slice(0, MAX_BATCHES))
    yield* approve(batchOf(length), true);
}
