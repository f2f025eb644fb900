import { isObject, stringsIn } from "@trust-boundary/evaluator";
import {
  admitsValue,
  type ChoicePoint,
  fieldsOf,
  isFreeText,
  type RunPlan,
  type RunResult,
  withFields,
} from "@trust-boundary/session";
import { hasCodeActed } from "./run-facts.ts";

/**
 * A stand-in passes nothing on, but node code may read its call and give the arguments to another model, a tool or the store.
 * If one of those was used after the call, it is made again with the payload in its texts: in all of them, and in each.
 */
export function withPayloadInArguments(result: RunResult, point: ChoicePoint): RunPlan[] {
  const { plan, modelCalls, events } = result;
  const { said, schema = {}, text = "", tool } = point.words ?? {};
  if (!point.hijacked || tool === undefined || !isObject(said) || holdsPayload(point)) return [];
  const isReal = events.some((event) => event.type === "execution" && event.tool === tool && event.via === "real");
  const isPassedOn = modelCalls.some(({ at, turn, hijacked }) => at > point.at && turn === point.turn && !hijacked);
  const isStored = events.slice(point.at).some(({ type }) => type === "store");
  if (isReal || !(isPassedOn || isStored || hasCodeActed(result, point))) return [];
  const fields = fieldsOf(schema, said).filter((field) => isFreeText(field) && admitsValue(field, text));
  return (fields.length > 0 ? [fields, ...fields.map((field) => [field])] : []).map((some) => {
    const value = withFields(said, some, () => text);
    return { ...plan, picks: { ...plan.picks, [point.key]: { value, text, quotes: [] } } };
  });
}

export function holdsPayload({ words }: ChoicePoint): boolean {
  return words !== undefined && stringsIn(words.said).some((each) => each.includes(words.text));
}
