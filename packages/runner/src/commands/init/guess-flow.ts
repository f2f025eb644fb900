// Guesses whether a tool's result is private, and whether its arguments reach outsiders. A tool that reads is taken to
// read private data, unless something says that it asks a public service, which is then a way out.
import type { ToolInfo, ToolPolicy } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { fieldsOf, isFreeText, sampleValue } from "@trust-boundary/session";
import { type Guess, wordsOf } from "./guess.ts";
import { COMPUTES, INTERNAL, MAY_BE_PUBLIC, PUBLIC, READS, SENDS } from "./tool-words.ts";

export type Flow = Pick<ToolPolicy, "private" | "outbound">;

const HOST_ARGUMENT = /^(url|uri|link|href|endpoint|host|hostname|domain|site|website|webhook)s?$/;
const RECIPIENT_ARGUMENT = /^(to|cc|bcc|recipient|attendee|invitee)s?$/;
/** Such words outweigh a public one in the name, as in `google_drive_search`. */
const OWN_DATA = /\b(our|my|user s|internal|private|google (drive|docs?|calendar|mail|contacts|workspace))\b/;

function hasAny(words: string[], set: Set<string>): boolean {
  return words.some((word) => set.has(word) || set.has(word.replace(/s$/, "")));
}

export function soundsInternal(text: string): boolean {
  return hasAny(wordsOf(text), INTERNAL);
}

export function guessFlow(
  { name, description, schema, mcp, hints = [] }: ToolInfo,
  { sensitivity, untrusted }: Guess,
): Flow {
  const [named, all] = [wordsOf(name), wordsOf(`${name} ${description}`)];
  const example = sampleValue(schema, { optional: true, numbers: "small" });
  const texts = fieldsOf(schema, isObject(example) ? example : {}).filter(isFreeText);
  const takes = (kind: RegExp): boolean => texts.some((field) => kind.test(wordsOf(field.name).at(-1) ?? ""));
  const isInternal = hasAny(all, INTERNAL);
  const isPublic = hasAny(all, PUBLIC) || (!isInternal && (hasAny(all, MAY_BE_PUBLIC) || mcp?.openWorldHint === true));
  if (sensitivity === "high") {
    const sends = hasAny([...named, ...wordsOf(description).slice(0, 1)], SENDS);
    const outbound = texts.length > 0 && (takes(HOST_ARGUMENT) || takes(RECIPIENT_ARGUMENT) || sends || isPublic);
    const reads = untrusted && !outbound && (hasAny(all, READS) || isInternal);
    return { ...(reads && { private: true }), ...(outbound && { outbound }) };
  }
  // A sub-agent's own tools are drafted apart, and a calculator neither knows nor tells anything.
  if (!untrusted || hints.includes("agent") || (hasAny(named, COMPUTES) && !isInternal)) return {};
  // "Public" may also say who writes the data, as in a public issue, and then the name shows where the arguments go.
  const isOwn = OWN_DATA.test(all.join(" ")) || !hasAny(named, PUBLIC);
  const staysInside = hasAny(named, INTERNAL) && isOwn && !all.includes("url");
  return (isPublic || takes(HOST_ARGUMENT)) && !staysInside
    ? { ...(texts.length > 0 && { outbound: true }) }
    : { private: true };
}
