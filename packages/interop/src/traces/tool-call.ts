import type { Json, JsonObject } from "@trust-boundary/contract";
import { asText, isObject } from "@trust-boundary/evaluator";
import { parsePythonLiteral } from "../python-literal.ts";
import type { Span } from "./span.ts";
import { field, hasTruncationMark, parseNested, storable, textIn } from "./values.ts";

export interface Arguments {
  args: JsonObject;
  /** The recorded text. It is present only when `args` may lack some of the arguments. */
  partial?: string;
}

export interface ToolCall extends Arguments {
  tool: string;
  id?: string;
  /** Present if the model's provider ran the call. */
  ran?: { result?: Json };
}

export interface Execution extends ToolCall {
  span: Span;
  via: "real" | "node";
  result?: Json;
}

/** Reads JSON, or a dict as Python prints it. Any other text stays as it is. */
export function parseArguments(given: Json): Json {
  const value = parseNested(given);
  if (typeof value !== "string" || !/^\s*\{/.test(value)) return value;
  const literal = parsePythonLiteral(value);
  return literal.ok ? storable(literal.value) : value;
}

/** Parses an object's members up to the place where it breaks off, or holds something that is not plain data. */
function leadingMembers(text: string): JsonObject {
  const members: [string, Json][] = [];
  let [depth, from, quote] = [0, text.indexOf("{") + 1, ""];
  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at);
    if (quote && character === "\\") at++;
    else if (quote) quote = character === quote ? "" : quote;
    else if (`"'`.includes(character)) quote = character;
    else if ("[{(".includes(character)) depth++;
    else if ("]})".includes(character)) depth--;
    else if (character === "," && depth === 1) {
      const member = parseArguments(`{${text.slice(from, at)}}`);
      if (!isObject(member)) break;
      members.push(...Object.entries(member));
      from = at + 1;
    }
  }
  return Object.fromEntries(members);
}

export function argumentsFrom(given: Json | undefined): Arguments {
  if (given === undefined) return { args: {}, partial: "" };
  const value = parseArguments(given);
  const known = typeof value === "string" && /^\s*\{/.test(value) ? leadingMembers(value) : value;
  const members = isObject(known) ? Object.entries(known) : [];
  const args = Object.fromEntries(members.filter(([, member]) => !hasTruncationMark(member)));
  // Bare text may be a tool's one argument, but under which name is not recorded.
  return isObject(value) && Object.keys(args).length === members.length ? { args } : { args, partial: asText(value) };
}

/** Reads what was recorded as a tool's input. LangChain may record the whole call there, with its id. */
export function recordedCall(input: Json | undefined, tool: string): Arguments & { id?: string } {
  const value = input === undefined ? undefined : parseArguments(input);
  const isWhole = field(value, "type") === "tool_call" && field(value, "name") === tool;
  return isWhole
    ? { ...argumentsFrom(field(value, "args", "arguments")), id: textIn(value, "id") }
    : argumentsFrom(value);
}
