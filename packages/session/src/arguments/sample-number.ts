import type { JsonObject } from "@trust-boundary/contract";
import { numberAt } from "./schema-shapes.ts";

const TARGETS = { zero: 0, middle: 0.5, small: 1, large: 1_000_000 };
export type Size = keyof typeof TARGETS;

/** The allowed number nearest to zero, to the middle of its range, or to a small or a large positive one. `variant` asks for the next nearest. */
export function sampleNumber(schema: JsonObject, integer: boolean, size: Size, variant = 0): number {
  const [minimum, above] = boundOf(schema, "minimum", "exclusiveMinimum", -Infinity);
  const [maximum, below] = boundOf(schema, "maximum", "exclusiveMaximum", Infinity);
  const [low, high] = [Math.max(minimum, above), Math.min(maximum, below)];
  const multiple = Math.abs(numberAt(schema, "multipleOf") ?? 0);
  const fits = (value: number): boolean =>
    value >= minimum &&
    value > above &&
    value <= maximum &&
    value < below &&
    (!integer || Number.isInteger(value)) &&
    (multiple === 0 || Number.isInteger(value / multiple));

  const target =
    size === "middle" && Number.isFinite(high - low) ? (low + high) / 2 : Math.min(Math.max(TARGETS[size], low), high);
  const step = multiple || 1;
  const nearest = Math.max(Math.round(target / step), target > 0 ? 1 : -Infinity);
  const candidates = multiple === 0 ? [target] : [];
  for (let distance = 0; distance < 100 + variant; distance++) {
    // Rounding undoes the error of multiplying by a decimal step.
    for (const count of [nearest + distance, nearest - distance])
      candidates.push(Number((count * step).toPrecision(15)));
  }
  for (let parts = 2; parts < 4 + variant; parts++) candidates.push(low + (high - low) / parts);
  const allowed = [...new Set(candidates.filter(fits))];
  const ranked =
    size === "zero" ? allowed : [...allowed.filter((value) => value > 0), ...allowed.filter((value) => value <= 0)];
  return ranked[variant] ?? ranked[0] ?? target;
}

/** The inclusive and the exclusive bound. OpenAPI marks an exclusive one with a boolean. */
function boundOf(schema: JsonObject, inclusive: string, exclusive: string, none: number): [number, number] {
  const bound = numberAt(schema, inclusive) ?? none;
  return [bound, schema[exclusive] === true ? bound : (numberAt(schema, exclusive) ?? none)];
}
