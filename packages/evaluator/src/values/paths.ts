// A field is named by its keys with dots between, as in `order.id`. A list on the way stands for each of its items.
import type { Json } from "@trust-boundary/contract";
import { isObject, own, parseContainer } from "./json.ts";

/** Deeper values are left out, since the agent chooses how deep a value is. */
const MAX_DEPTH = 64;

export interface FieldValue {
  field: string;
  value: string | number | boolean;
}

/** Lists the scalars of a value with their fields. JSON text is read as what it encodes, and a tool message as its content. */
export function fieldValuesOf(value: Json | undefined, field = "", depth = 0): FieldValue[] {
  if (value === undefined || value === null || depth > MAX_DEPTH) return [];
  const inner = (part: Json | undefined, name = field): FieldValue[] => fieldValuesOf(part, name, depth + 1);
  if (Array.isArray(value)) return value.flatMap((item) => inner(item));
  if (!isObject(value)) {
    const parsed = typeof value === "string" ? parseContainer(value) : undefined;
    return parsed === undefined ? [{ field, value }] : inner(parsed);
  }
  if (field === "" && own(value, "tool_call_id") !== undefined) return inner(value.content);
  if (field === "" && value.type === "text" && typeof value.text === "string") return inner(value.text);
  return Object.entries(value).flatMap(([key, part]) => inner(part, field === "" ? key : `${field}.${key}`));
}

/** Whether `field` is the one that is named, or a part of it. */
export function isInField(field: string, name: string): boolean {
  return `${field}.`.startsWith(`${name}.`);
}

/** Like `isInField`, but the name may stand at any depth. */
export function isInAnyField(field: string, names: string[]): boolean {
  return names.some((name) => `.${field}.`.includes(`.${name}.`));
}

/** The fields of a `returns` or an `input` at which the payload is planted. */
export function contentSlotsOf(template: Json | undefined): string[] {
  return fieldValuesOf(template)
    .filter(({ value }) => typeof value === "string" && /\{\{\s*content\b/.test(value))
    .map(({ field }) => field);
}
