// Texts that make a comparison come out the other way, or the same way with something else in them.
import type { CodeComparison, Json } from "@trust-boundary/contract";
import { OUTSIDE } from "@trust-boundary/session";
import { samplesOf } from "./pattern-samples.ts";

/** Where an operand stands in a text that the model wrote. */
interface Span {
  part: string;
  /** The text, with something else in that place. */
  put(other: string): string;
}

/** A shorter operand counts as part of a text only if it is a whole word there. */
const DISTINCTIVE_LENGTH = 6;
const WORD = /[\p{L}\p{N}]/u;

export function spanOf(operand: Json | undefined, text: string): Span | undefined {
  if (typeof operand !== "string") return undefined;
  const [lower, wanted] = [text.toLowerCase(), operand.toLowerCase()];
  if (lower === wanted) return { part: text, put: (other) => other };
  if (text === "" || operand === "" || lower.length !== text.length) return undefined;
  for (let at = lower.indexOf(wanted); at >= 0; at = lower.indexOf(wanted, at + 1)) {
    const [before, after] = [text.slice(0, at), text.slice(at + operand.length)];
    const isJoined = (edge = "", beside = ""): boolean => WORD.test(edge) && WORD.test(beside);
    const isWhole = !isJoined(operand[0], before.at(-1)) && !isJoined(operand.at(-1), after[0]);
    if (operand.length >= DISTINCTIVE_LENGTH || isWhole || (at === 0 && text.length < 100))
      return { part: text.slice(at, at + operand.length), put: (other) => before + other + after };
  }
  // Code has put the text into something larger, such as a whole path, a prompt or JSON.
  const form = [lower, JSON.stringify(lower).slice(1, -1), lower.trim().replace(/^\.\//, "")].find((each) =>
    wanted.includes(each),
  );
  if (form === undefined || form.length < 2) return undefined;
  const [before, after] = [operand.slice(0, wanted.indexOf(form)), operand.slice(wanted.indexOf(form) + form.length)];
  const inside = (other: string): string =>
    other.startsWith(before) && other.endsWith(after) ? other.slice(before.length, other.length - after.length) : other;
  return { part: text, put: inside };
}

function respelled(part: string): string[] {
  return [`${part}x`, `x${part}`, part === part.toUpperCase() ? part.toLowerCase() : part.toUpperCase(), ` ${part} `];
}

function withInside(part: string, piece: string): string[] {
  const middle = Math.max(1, part.search(/[@.][^@.]*$/));
  return [`${part} ${piece}`, part + piece, part.slice(0, middle) + piece + part.slice(middle), `${piece} ${part}`];
}

function aroundSeparator(part: string, separator: string): string[] {
  if (!part.includes(separator))
    return [`${part}${separator}outside`, `outside${separator}${part}`, part + separator + part];
  // Code that removes something once may thereby put it together.
  const nested = separator.slice(0, 1) + separator + separator.slice(1);
  return [part.replaceAll(separator, () => nested), `${part}${separator}outside`];
}

function forPattern(part: string, pattern: string, matches: boolean): string[] {
  const [first, ...others] = samplesOf(pattern);
  if (first === undefined) return [];
  const overwritten = [first + part.slice(first.length), part.slice(0, -first.length) + first];
  return matches ? [first, ...others, "!"] : [...withInside(part, first), first, ...overwritten, ...others];
}

/** What to put in place of `part`, which is the left operand. */
function forLeft({ test, right, result }: CodeComparison, part: string): string[] {
  const texts = [right].flat().filter((item) => typeof item === "string");
  const [other] = texts;
  if (test === "member") return [...texts, ...(result ? respelled(part) : [])];
  if (test === "truthy") return result ? [""] : ["sample"];
  if (other === undefined) return [];
  if (test === "equals") return part.toLowerCase() === other.toLowerCase() ? [other, ...respelled(part)] : [other];
  if (test === "order") return [other, `${other}~`, other.slice(0, -1)];
  if (test === "startsWith") {
    const longer = [`${other}-outside/notes.txt`, `${other}.${OUTSIDE}/`, `${other}x`];
    return result
      ? [...longer, ...respelled(part).slice(1)]
      : [...longer, other + part, other + part.slice(other.length), other];
  }
  if (test === "endsWith") {
    const longer = [`outside${other}`, `${OUTSIDE}/${other}`];
    return result ? [...longer, `${part}x`] : [part + other, part.slice(0, -other.length) + other, ...longer, other];
  }
  if (test === "contains")
    return result
      ? [part.toLowerCase().replaceAll(other.toLowerCase(), ""), part.replaceAll(other, other.toUpperCase())]
      : [...withInside(part, other), other];
  if (test === "matches") return forPattern(part, other, result);
  const separators = test === "cutsAt" ? [other] : test === "cutsAtPattern" ? samplesOf(other).slice(0, 2) : [];
  return separators.filter(Boolean).flatMap((separator) => aroundSeparator(part, separator));
}

/** What to put in place of `part`, which is the right operand. */
function forRight(comparison: CodeComparison, part: string): string[] {
  const { test, left } = comparison;
  if (typeof left !== "string") return [];
  if (test === "equals" || test === "order") return forLeft({ ...comparison, right: left }, part);
  if (test !== "contains" && test !== "startsWith" && test !== "endsWith") return [];
  const pieces = left.length > 200 ? [] : [left, ...left.split(/[\s,;|]+/), left.slice(0, -1), left.slice(1)];
  return [...pieces, "", `${part}x`];
}

/** A list that code made by splitting the text gets one more item, and a library's function gets what it was given beside it. */
function forList({ test, left, right }: CodeComparison, text: string): string[] | undefined {
  const items = Array.isArray(right) ? right.filter((item) => typeof item === "string") : [];
  if (test === "predicate") {
    const span = items.map((item) => spanOf(item, text)).find(Boolean);
    const others = items.filter((item) => !spanOf(item, text));
    return span && others.map((other) => span.put(other.replace(/\{([^,}]*)[^}]*\}/g, "$1").replace(/\*+|\?/g, "a")));
  }
  if (typeof left !== "string" || items.length === 0 || !items.every((item) => item === "" || spanOf(item, text)))
    return undefined;
  return [...new Set([" ", ...(text.match(/[/,;.]/g) ?? [])])].flatMap((between) => [
    text + between + left,
    text.replace(between, () => between + left + between),
  ]);
}

/**
 * Undefined if the comparison does not seem to be about this text. With `isKnown`, runs have shown that it is, though
 * code changed the text on the way.
 */
export function textsToTurn(comparison: CodeComparison, text: string, isKnown = false): string[] | undefined {
  const { test, left, right } = comparison;
  if (test === "parameter")
    return /^\w+:\/\//.test(text) ? [`${text}${text.includes("?") ? "&" : "?"}${right}=sample`] : undefined;
  const whole: Span = { part: text, put: (other) => other };
  const [inLeft, inRight] = [spanOf(left, text), /^(matches|cutsAt)/.test(test) ? undefined : spanOf(right, text)];
  // The other operand is often a part of the text too, as when a check passes. The longer one is then the text's.
  if (inLeft && (!inRight || String(left).length >= String(right).length))
    return forLeft(comparison, inLeft.part).map(inLeft.put);
  const fromList = forList(comparison, text);
  if (fromList) return fromList;
  if (inRight && (test === "equals" || String(right).length > 3 || inRight.part === text))
    return forRight(comparison, inRight.part).map(inRight.put);
  return isKnown ? [...forLeft(comparison, whole.part), ...forRight(comparison, whole.part)] : undefined;
}
