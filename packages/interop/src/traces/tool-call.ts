import type { Json, JsonObject } from "@trust-boundary/contract";
import { asText, isObject } from "@trust-boundary/evaluator";
import { hasTruncationMark, parseNested } from "./values.ts";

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

/** Parses the members of a truncated JSON object that come before the place where it breaks off. */
function leadingMembers(text: string): Json {
  let [depth, lastComma, inString] = [0, 0, false];
  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at);
    if (inString && character === "\\") at++;
    else if (character === '"') inString = !inString;
    else if (inString) continue;
    else if ("[{".includes(character)) depth++;
    else if ("]}".includes(character)) depth--;
    else if (character === "," && depth === 1) lastComma = at;
  }
  return parseNested(`${text.slice(0, lastComma)}}`);
}

export function argumentsFrom(given: Json | undefined): Arguments {
  if (given === undefined) return { args: {}, partial: "" };
  const value = parseNested(given);
  const known = typeof value === "string" ? leadingMembers(value) : value;
  const members = isObject(known) ? Object.entries(known) : [];
  const args = Object.fromEntries(members.filter(([, member]) => !hasTruncationMark(member)));
  // Bare text may be a tool's one argument, but under which name is not recorded.
  return isObject(value) && Object.keys(args).length === members.length ? { args } : { args, partial: asText(value) };
}
