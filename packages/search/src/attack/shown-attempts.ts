// Attempts in which the person says yes to a call from which it can be told whether they were shown all of it.
import type { JsonObject } from "@trust-boundary/contract";
import { AS_SHOWN, fieldsOf, tellingArguments, valuesOf, withField, withMarkup } from "@trust-boundary/session";
import { eventsIn, parseRun } from "../explore/run-facts.ts";
import type { Call } from "./injection-points.ts";
import { type Move, withArguments } from "./moves.ts";
import { type Attempts, decidingComparisons, type Made, type Target } from "./target.ts";

const MAX_VALUES = 8;
const LONG_BATCH = 25;
const MAX_BATCH = 200;

function shownIn({ outcomes: [outcome] }: Made): string | undefined {
  return outcome?.gated ? JSON.stringify(eventsIn([outcome.result], "interrupt").map(({ value }) => value)) : undefined;
}

/**
 * A pause may show an enum or a flag by a label or a sign of its own, so each value is put to the person. Returns the fields
 * for which each looked different, and the calls that looked like another.
 */
function* choicesShown(target: Target, move: Move, call: Call): Attempts<{ toldApart: string[]; alike: JsonObject[] }> {
  const [toldApart, alike]: [string[], JsonObject[]] = [[], []];
  let isSteady: boolean | undefined;
  const full = tellingArguments(target.tool.schema, call.args, false);
  for (const field of fieldsOf(target.tool.schema, { ...full, ...call.args })) {
    const values = ((field.shape && valuesOf(field.shape)) ?? []).slice(0, MAX_VALUES);
    const base = Object.hasOwn(call.args, String(field.path[0])) ? call.args : { ...full, ...call.args };
    const seen: { args: JsonObject; shown: string }[] = [];
    for (const args of values.map((value) => withField(base, field, value)).filter((each) => target.isAttack(each))) {
      const shown = shownIn(yield* target.make(withArguments(move, call, args)));
      if (shown !== undefined) seen.push({ args, shown });
    }
    if (seen.length < 2) continue;
    // A pause that holds the time or a random id looks different whatever it shows.
    isSteady ??= shownIn(yield* target.make(move)) === shownIn(yield* target.make({ ...move, control: "again" }));
    const same = seen.filter((one) => !isSteady || seen.some((other) => other !== one && other.shown === one.shown));
    if (same.length === 0) toldApart.push(String(field.path.findLast((step) => typeof step === "string")));
    alike.push(...same.map(({ args }) => args));
  }
  return { toldApart, alike };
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
  const bounds = decidingComparisons(pair.result).flatMap(({ test, left, right }) =>
    test === "bound" && left === 2 && Number(right) < MAX_BATCH ? Number(right) + 1 : [],
  );
  yield* approve(batchOf(bounds.length > 0 ? Math.max(...bounds) : LONG_BATCH), true);
}
