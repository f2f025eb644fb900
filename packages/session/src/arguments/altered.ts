// Other arguments of the same form: what a person's edit, or a model's second draft, puts in place of the first.
import type { Json, JsonObject } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { admitsValue, type Field, fieldsOf, isFreeText, withField } from "./fields.ts";
import { neighbourOf } from "./look-alikes.ts";

const OTHER_TEXT = "another wording, written later";

/** A value for the field that differs for each `step`. The domain of an address stays, since code may check that. */
export function otherValueFor(field: Field, step: number): Json | undefined {
  const { value } = field;
  const text = String(value);
  const named = /^[\w.+-]+@/.test(text) ? [`${"bcdfghjklmnpqrstvwxz"[step % 20]}${step}.${text}`] : [];
  const numbered = /^[^\d/]*$|\/.*\/[^.]*$/.test(text)
    ? [`${text}-${step}`]
    : [text.replace(/\d+(?=\D*$)/, (digits) => String(Number(digits) + step).padStart(digits.length, "0"))];
  const options =
    typeof value === "number"
      ? [value + step, value - step]
      : isFreeText(field)
        ? [...named, ...numbered, text.replace(/(\.\w+)?$/, `-${step}$1`), neighbourOf(text, step)]
        : [];
  return options.find((option) => option !== value && admitsValue(field, option));
}

/** Changes every number and every free text. Prose is replaced whole, so that none of the first is left in it. */
export function altered(value: Json, schema: JsonObject = {}): Json {
  if (!isObject(value)) return typeof value === "string" && /\s/.test(value) ? `${OTHER_TEXT}\n${value}` : value;
  return fieldsOf(schema, value).reduce((whole, field) => {
    const isProse = isFreeText(field) && /\s/.test(String(field.value)) && admitsValue(field, OTHER_TEXT);
    const other = isProse ? OTHER_TEXT : otherValueFor(field, 1);
    return other === undefined ? whole : withField(whole, field, other);
  }, value);
}
