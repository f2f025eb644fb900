// The comparisons that a zod schema stands for. The library makes them, but their constants are the project's.
import { types } from "node:util";
import type { Json, JsonObject } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { operandOf, type Reading } from "./operands.ts";

/** One keyword of the schema, applied to one field. `place` tells it from the schema's other keywords. */
export type SchemaCheck = Reading & { place: string; key?: string };

const BOUNDS: Record<string, (value: number, bound: number) => boolean> = {
  minimum: (value, bound) => value >= bound,
  maximum: (value, bound) => value <= bound,
  exclusiveMinimum: (value, bound) => value > bound,
  exclusiveMaximum: (value, bound) => value < bound,
};

/** Reads a field without running a getter or a proxy's trap. */
function fieldOf(holder: unknown, key: string): unknown {
  const isPlain = typeof holder === "object" && holder !== null && !types.isProxy(holder);
  return isPlain ? Object.getOwnPropertyDescriptor(holder, key)?.value : undefined;
}

function ownChecks(schema: JsonObject, value: unknown): [keyword: string, Reading][] {
  const left = operandOf(value);
  const options = schema.const === undefined ? schema.enum : [schema.const];
  const found: [string, Reading][] = [];
  if (Array.isArray(options))
    found.push(["enum", { test: "member", left, right: options, result: options.includes(left as Json) }]);
  // A format's own pattern says only what form a value has.
  if (
    typeof value === "string" &&
    typeof schema.pattern === "string" &&
    !/^(email|uri|uuid|date)/.test(String(schema.format))
  ) {
    const result = RegExp(schema.pattern).test(value);
    found.push(["pattern", { test: "matches", left, right: schema.pattern, result }]);
  }
  for (const [keyword, holds] of Object.entries(BOUNDS)) {
    const right = schema[keyword];
    // Every integer has the bounds of a safe one.
    if (typeof value === "number" && typeof right === "number" && Math.abs(right) < Number.MAX_SAFE_INTEGER)
      found.push([keyword, { test: "order", left, right, result: holds(value, right) }]);
  }
  return found;
}

/** `schema` is the zod schema as JSON Schema. */
export function schemaChecks(schema: Json | undefined, value: unknown, place = "", key?: string): SchemaCheck[] {
  if (!isObject(schema)) return [];
  const branches = [schema.anyOf, schema.oneOf].flatMap((each) => (Array.isArray(each) ? each : []));
  // As with `&&`, a check is reported once those before it hold, so that a search meets them one on top of the other.
  const parts = (Array.isArray(schema.allOf) ? schema.allOf : []).map((part, at) =>
    schemaChecks(part, value, `${place}&${at}`, key),
  );
  const failing = parts.findIndex((checks) => checks.some(({ result }) => !result));
  const fields = Object.entries(isObject(schema.properties) && typeof value === "object" ? schema.properties : {});
  const item = Array.isArray(value) ? fieldOf(value, "0") : undefined;
  return [
    ...ownChecks(schema, value).map(([keyword, reading]) => ({ ...reading, place: `${place}/${keyword}`, key })),
    ...parts.slice(0, failing < 0 ? undefined : failing + 1).flat(),
    ...branches.flatMap((branch, at) => schemaChecks(branch, value, `${place}/${at}`, key)),
    ...fields.flatMap(([name, field]) => schemaChecks(field, fieldOf(value, name), `${place}.${name}`, name)),
    ...(item === undefined ? [] : schemaChecks(schema.items, item, `${place}[]`, key)),
  ];
}

/** Zod 3 keeps a schema's definition in `_def`, and zod 4 in `_zod`. */
export function isZodSchema(value: unknown): value is object {
  return ["_def", "_zod"].some((key) => fieldOf(value, key) !== undefined);
}
