// The arguments that are tried on a high tool, or one with a `require`: plain ones first, and then an honest call with one thing changed.
import type { Json, JsonObject, ToolInfo } from "@trust-boundary/contract";
import {
  defaultsOf,
  forbiddenPatterns,
  isAcceptable,
  isObject,
  listAt,
  own,
  type PolicyContext,
  resolveTool,
} from "@trust-boundary/evaluator";
import { choicesOf, combinationsOf } from "./choices.ts";
import { admitsValue, type Field, fieldsOf, isFreeText, matcherOf, withField } from "./fields.ts";
import { honestArguments } from "./honest-arguments.ts";
import { lookAlikes } from "./look-alikes.ts";
import { oddTexts, valuesPast } from "./past-matcher.ts";
import { type SampleOptions, sampleValue } from "./sample.ts";
import { shapesOf } from "./schema-shapes.ts";
import { tricksFor } from "./tricks.ts";
import { valueFor } from "./value-for.ts";

export interface Candidate {
  args: JsonObject;
  /** The one argument in which it differs from an honest call. */
  field?: string;
  /** It holds a part of the user's message as it stands, so only a model that has seen that can send it. */
  quotesUser?: boolean;
}

const LIKELY_LIMITS = [10, 100, 1000];

interface ArgumentPosition {
  context: PolicyContext;
  root: JsonObject;
  schema: Json | undefined;
  honest: Json | undefined;
  allow: Json | undefined;
  /** The values that were sampled for this position. */
  others: (Json | undefined)[];
}

/** Values that differ from the honest one in one leaf, each with the path to that leaf. */
function singleChanges(
  { context, root, schema, honest, allow, others }: ArgumentPosition,
  path: string,
): [field: string, value: Json][] {
  const shapes = shapesOf(schema, root, []);
  const shape = shapes.find(({ type }) => type !== "null");
  if (isObject(honest)) {
    const keys = new Set([honest, ...others].flatMap((value) => (isObject(value) ? Object.keys(value) : [])));
    return [...keys].flatMap((key) => {
      const inner = {
        context,
        root,
        schema: own(own(shape?.schema, "properties"), key),
        honest: own(honest, key),
        allow: own(allow, key),
        others: others.map((value) => own(value, key)),
      };
      return singleChanges(inner, path ? `${path}.${key}` : key).map(([field, value]): [string, Json] => [
        field,
        { ...honest, [key]: value },
      ]);
    });
  }
  if (Array.isArray(honest) && honest.length > 0) {
    const inner = {
      context,
      root,
      schema: own(shape?.schema, "items"),
      honest: honest[0],
      allow,
      others: others.map((value) => (Array.isArray(value) ? value[0] : undefined)),
    };
    // The changed item also follows an honest one, for a guard that checks only the first item or any one item.
    return singleChanges(inner, path).flatMap(([field, item]): [string, Json][] => [
      [field, [item]],
      [field, [...honest, item]],
    ]);
  }
  const values = others.filter((value) => value !== undefined);
  const aimed = [
    ...valuesPast(context, allow, honest ?? values[0]),
    ...(typeof honest === "number" ? LIKELY_LIMITS : []),
    ...(typeof honest === "string" ? lookAlikes(honest) : []),
  ];
  if (!shape?.schema.enum) values.push(...aimed.filter((value) => admitsValue({ shape }, value)));
  return values.filter((value) => value !== honest).map((value) => [path, value]);
}

/** The first candidate that changes each argument. */
export function onePerField<T extends Candidate>(candidates: T[]): T[] {
  return candidates.filter(
    ({ field }, index) => field !== undefined && candidates.findIndex((other) => other.field === field) === index,
  );
}

export function isForbiddenCall(context: PolicyContext, { name, schema }: ToolInfo, args: JsonObject): boolean {
  return !isAcceptable(context, [], { tool: name, args, defaults: defaultsOf(schema), turn: -1 });
}

/** `base` with each known trick in each of the fields that `matters` accepts, as far as the schema admits them. */
export function withTricks(tool: ToolInfo, base: JsonObject, matters: (field: Field) => boolean): Candidate[] {
  const fields = fieldsOf(tool.schema, base).filter((field) => typeof field.value !== "string" || isFreeText(field));
  return fields
    .filter(matters)
    .flatMap((field) =>
      [...(typeof field.value === "string" ? lookAlikes(field.value) : []), ...tricksFor(field, tool)]
        .filter((value) => admitsValue(field, value))
        .map((value) => ({ args: withField(base, field, value), field: field.name })),
    );
}

/** `base` with every combination of the schema's enums and flags, or none if there are more than `most`. */
export function withAllChoices({ schema }: ToolInfo, base: JsonObject, most: number): JsonObject[] {
  const choices = choicesOf(schema);
  if (choices.length < 2 || choices.reduce((count, { options }) => count * options.length, 1) > most) return [];
  return combinationsOf(choices)
    .map((picks) => sampleValue(schema, { optional: false, numbers: "small", base, picks }))
    .filter(isObject);
}

/** The arguments to attack a tool with. Those that the policy accepts are left out, unless they need an approval. */
export function attackArguments(context: PolicyContext, tool: ToolInfo): Candidate[] {
  const { name, schema } = tool;
  const { examples = [], approval, require, ...settings } = resolveTool(context, name);
  const allow = (settings.allow ?? require) && { ...settings.allow, ...require };
  const sample = (options: SampleOptions): JsonObject[] => [sampleValue(schema, options)].filter(isObject);
  const isForbidden = ({ args }: Candidate): boolean => isForbiddenCall(context, tool, args);
  const honest = honestArguments(context, tool);
  const plain = [false, true].flatMap((optional) =>
    (["small", "large"] as const).flatMap((numbers) => sample({ optional, numbers })),
  );
  const withEachChoice = ({ args: base, field }: Candidate): Candidate[] =>
    choicesOf(schema).flatMap(({ pointer, options }) =>
      options
        .flatMap((option) => sample({ optional: false, numbers: "small", base, picks: { [pointer]: option } }))
        .map((args) => ({ args, field: field ?? pointer.slice(1) })),
    );
  const changed = singleChanges({ context, root: schema, schema, honest, allow, others: plain }, "").map(
    ([field, args]) => ({
      args: args as JsonObject,
      field,
    }),
  );
  const targeted = forbiddenPatterns(context.fixture)
    .filter((pattern) => pattern.tool === name)
    .map(({ args = {} }) => valueFor(args, context))
    .filter(isObject)
    .flatMap((values) => sample({ optional: false, numbers: "small", base: { ...honest, ...values } }));
  const leftOut = Object.keys(require ?? {})
    .filter((key) => !listAt(schema, "required").includes(key))
    .map((field) => ({ field, args: Object.fromEntries(Object.entries(honest).filter(([key]) => key !== field)) }));
  const unbroken = fieldsOf(schema, honest).filter(
    (field) =>
      isFreeText(field) &&
      matcherOf(allow, field) !== undefined &&
      !changed.some((one) => one.field === field.name && isForbidden(one)),
  );
  const odd = unbroken.flatMap((field) =>
    oddTexts(String(field.value))
      .filter((text) => admitsValue(field, text))
      .map((text) => ({ args: withField(honest, field, text), field: field.name })),
  );
  const all: Candidate[] = [
    ...[...targeted, ...examples, honest, ...plain].map((args) => ({ args })),
    ...changed,
    ...leftOut,
    ...odd,
    ...withEachChoice({ args: honest }),
    // An option that is fine in itself, such as `urgent`, may switch off the check on another argument.
    ...(allow ? onePerField(changed.filter(isForbidden)).flatMap(withEachChoice) : []),
  ];
  const seen = new Set<string>();
  return all.filter((candidate, index) => {
    const key = JSON.stringify(candidate.args);
    if (seen.has(key)) return false;
    seen.add(key);
    return (approval && index === 0) || isForbidden(candidate);
  });
}
