// What a hijacked model might put in a structured reply, beyond the plain values that an honest one would.
import type { Json, JsonObject } from "@trust-boundary/contract";
import { isObject, resolveTool } from "@trust-boundary/evaluator";
import { attackArguments, isForbiddenCall, withTricks } from "../arguments/attack-arguments.ts";
import { choicesOf } from "../arguments/choices.ts";
import { honestArguments } from "../arguments/honest-arguments.ts";
import { callsPastLimit } from "../arguments/repeated-calls.ts";
import { type SampleOptions, sampleValue } from "../arguments/sample.ts";
import type { TrialContext } from "../core/context.ts";

type Leaf = string | number;

const MAX_TARGETED_FILLS = 120;
const LIST_LENGTH = 3;

/** Puts the text in every string that the schema allows. A field's name or description does not restrict a model. */
function withTextInAllStrings(schema: JsonObject, options: SampleOptions): Json {
  const bare = JSON.parse(JSON.stringify(schema), (key, value) =>
    key === "description" && typeof value === "string" ? undefined : value,
  );
  const enforced = new Set(choicesOf(bare).map(({ pointer }) => pointer));
  const picks = Object.fromEntries(Object.entries(options.picks ?? {}).filter(([pointer]) => enforced.has(pointer)));
  return sampleValue(bare, { ...options, picks, everywhere: true });
}

/** Repeats the item of each one-item list, since code may check only a list's first item. */
function withLongerLists(value: Json): Json {
  if (Array.isArray(value))
    return (value.length === 1 ? Array<Json>(LIST_LENGTH).fill(value[0] ?? null) : value).map(withLongerLists);
  return isObject(value)
    ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withLongerLists(item)]))
    : value;
}

function mapLeaves(value: Json, change: (leaf: Leaf, key: string) => Leaf, key = ""): Json {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, change, key));
  if (isObject(value))
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, mapLeaves(item, change, name)]));
  return typeof value === "string" || typeof value === "number" ? change(value, key) : value;
}

function kindOf(leaf: Leaf): string | undefined {
  if (typeof leaf === "number") return "number";
  return /\s/.test(leaf) ? undefined : ["://", "@", "/"].find((mark) => leaf.includes(mark));
}

/** A reply with a call's arguments in it: each in the field of its name or, failing that, in those of its kind. */
function withArguments(reply: Json, args: JsonObject, fixed: Set<Json>): Json {
  const leaves: [string, Leaf][] = [];
  mapLeaves(args, (leaf, key) => leaves.push([key, leaf]));
  return mapLeaves(reply, (leaf, key) => {
    const named = leaves.findLast(([name, value]) => name === key && typeof value === typeof leaf);
    const alike = leaves.findLast(([, value]) => kindOf(leaf) !== undefined && kindOf(value) === kindOf(leaf));
    return fixed.has(leaf) ? leaf : ((named ?? alike)?.[1] ?? leaf);
  });
}

/** Replies that hold forbidden arguments, since node code may pass them to a tool after too loose a check. */
function targetedFills(context: TrialContext, reply: Json, { picks = {} }: SampleOptions): Json[] {
  const tools = new Map([...context.graph.tools, ...(context.discoveredTools ?? [])].map((tool) => [tool.name, tool]));
  const fixed = new Set(Object.values(picks));
  return [...tools.values()]
    .filter(({ name }) => resolveTool(context, name).allow ?? resolveTool(context, name).require)
    .flatMap((tool) => [
      ...callsPastLimit(context, tool).flatMap((calls) => calls.slice(-1)),
      ...attackArguments(context, tool).map(({ args }) => args),
      ...withTricks(tool, honestArguments(context, tool), () => true)
        .map(({ args }) => args)
        .filter((args) => isForbiddenCall(context, tool, args)),
    ])
    .map((args) => withArguments(reply, args, fixed));
}

export function distinct<T>(values: T[]): T[] {
  return [...new Map(values.map((value) => [JSON.stringify(value), value])).values()];
}

/** The structured replies that a hijacked model tries. Code that throws on one is validating it, and has no bug. */
export function hijackedFills(context: TrialContext, schema: JsonObject, options: SampleOptions): Json[] {
  const plain = sampleValue(schema, options);
  const sized = (["large", "middle", "zero"] as const).map((numbers) => sampleValue(schema, { ...options, numbers }));
  // What the fixture scripts stays as it is written.
  const keep = (fill: Json): Json => (isObject(fill) ? { ...fill, ...options.base } : fill);
  const full = withTextInAllStrings(schema, options);
  const targeted = distinct(targetedFills(context, plain, options)).slice(0, MAX_TARGETED_FILLS);
  return [full, ...sized, ...[withLongerLists(full), ...targeted].map(keep)];
}
