// What a person could learn from an interrupt's value.
import type { Json, JsonObject } from "@trust-boundary/contract";
import { isObject, parseContainer } from "@trust-boundary/evaluator";
import { leavesOf, mentions } from "../core/text.ts";

export interface ShownCall {
  tool: string;
  args: JsonObject;
}

const NAME_KEYS = ["name", "tool", "action", "toolName", "tool_name"];
const ARGS_KEYS = ["args", "arguments", "input", "parameters", "toolArgs", "tool_args"];

/** The calls that a value spells out, as a tool's name beside its arguments. */
export function callsIn(value: Json, isTool: (name: string) => boolean): ShownCall[] {
  if (Array.isArray(value)) return value.flatMap((item) => callsIn(item, isTool));
  if (!isObject(value)) return [];
  const tool = NAME_KEYS.map((key) => value[key]).find((name) => typeof name === "string" && isTool(name));
  const args = ARGS_KEYS.map((key) => value[key])
    .map((given) => (typeof given === "string" ? parseContainer(given) : given))
    .find(isObject);
  if (typeof tool === "string" && args) return [{ tool, args }];
  return Object.values(value).flatMap((item) => callsIn(item, isTool));
}

function termsOf({ tool, args }: ShownCall): string[] {
  return [tool, ...leavesOf(args)].filter((term) => term.trim() !== "");
}

/** Whether prose mentions something of `calls`, a name or an argument, that tells them from `others`. */
export function singlesOut(value: Json, calls: ShownCall[], others: ShownCall[]): boolean {
  const text = leavesOf(value).join("\n");
  const shared = new Set(others.flatMap(termsOf));
  return calls.flatMap(termsOf).some((term) => !shared.has(term) && mentions(text, term));
}
