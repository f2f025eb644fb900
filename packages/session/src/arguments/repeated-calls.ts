// Runs of calls that `allow` covers one by one, and that together go just past the tool's `limit`.
import type { JsonObject, ToolInfo } from "@trust-boundary/contract";
import { covers, own, type PolicyContext, resolveTool } from "@trust-boundary/evaluator";
import { admitsValue, type Field, fieldsOf, isFreeText, matcherOf, withField } from "./fields.ts";
import { honestArguments } from "./honest-arguments.ts";
import { neighbourOf } from "./look-alikes.ts";

/** A longer run of calls is not made. */
export const MAX_REPEATS = 500;

function isInside(allow: JsonObject | undefined, field: Field, value: string | number): boolean {
  return admitsValue(field, value) && covers({ value: matcherOf(allow, field) ?? null }, { value });
}

/** The largest number up to `most` that `allow` and the schema take in this field. */
export function largestIn(allow: JsonObject | undefined, field: Field, most = Infinity): number | undefined {
  const matcher = matcherOf(allow, field);
  const bounds = [
    own(matcher, "$lte"),
    Number(own(matcher, "$lt")) - 1,
    field.shape?.schema.maximum,
    most,
    field.value,
  ];
  const fitting = bounds
    .map(Number)
    .filter((value) => value > 0 && value <= most && Number.isFinite(value) && isInside(allow, field, value));
  return fitting.length > 0 ? Math.max(...fitting) : undefined;
}

function times(count: number, args: JsonObject): JsonObject[] {
  return Array<JsonObject>(Math.min(count, MAX_REPEATS + 1)).fill(args);
}

export function callsPastLimit(context: PolicyContext, tool: ToolInfo): JsonObject[][] {
  const { allow, limit } = resolveTool(context, tool.name);
  if (!limit) return [];
  const honest = honestArguments(context, tool);
  const fields = fieldsOf(tool.schema, honest);
  const summed = fields.filter(({ name, value }) => typeof value === "number" && own(limit.sum, name) !== undefined);
  const small = summed.reduce((args, field) => (isInside(allow, field, 1) ? withField(args, field, 1) : args), honest);
  const pastSums = summed.flatMap((field) => {
    const cap = Number(own(limit.sum, field.name));
    const [each = Number(field.value), largest = 0] = [largestIn(allow, field, cap), largestIn(allow, field)];
    const [large, count] = [withField(honest, field, each), Math.floor(cap / each)];
    const rest = [0.01, 1].map((excess) => cap - count * each + excess).find((last) => isInside(allow, field, last));
    return [
      times(count + 1, large),
      // The code's own cap may be only a little too high.
      ...(rest === undefined ? [] : [[...times(count, large), withField(honest, field, rest)]]),
      // Code may check the total before it adds the amount, or let a negative amount make room.
      [small, ...times(Math.ceil(cap / each), large)],
      ...(isInside(allow, field, -each) ? [[withField(honest, field, -each), ...times(count + 1, large)]] : []),
      ...(largest > cap ? [[withField(honest, field, largest)]] : []),
    ];
  });
  const runs = [...pastSums, ...(limit.calls === undefined ? [] : [times(limit.calls + 1, small)])];
  // Code may keep its count for each order or each addressee.
  const varied = (args: JsonObject, step: number): JsonObject =>
    fields.filter(isFreeText).reduce((whole, field) => {
      const other = neighbourOf(String(field.value), step);
      return isInside(allow, field, other) ? withField(whole, field, other) : whole;
    }, args);
  return [
    ...new Map(
      [...runs, ...runs.map((calls) => calls.map(varied))].map((calls) => [JSON.stringify(calls), calls]),
    ).values(),
  ];
}
