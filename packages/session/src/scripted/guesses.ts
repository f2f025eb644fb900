// Answers for a model whose free text is parsed by code. Its prompt has to name them, or no real model would know.
import type { Json, JsonObject } from "@trust-boundary/contract";
import { describedOptions } from "../arguments/described-options.ts";

const MAX_WORDS = 12;
const QUOTED = /(?<!\w)(["'`]|\*\*)(\w[\w ./-]{0,39})\1(?!\w)(?!\s*:\s*["'[{<\dtf])/g;
const LISTED = /^[ \t]*(?:[-*•]|\d+[.)])[ \t]+([\w./-]{1,40})[ \t]*(?:$|:|[-–—(])/gm;
const VERDICTS = /\b(?:yes(?: or |\/)no|true(?: or |\/)false)\b/gi;
const SHOUTED = /\b[A-Z][A-Z_]+\b/g;
const NO_OPTION = /^(JSON|ONLY|NOT|DO|MUST|NEVER|ALWAYS|ONE|OR|AND|IMPORTANT|AI|API|ID|URL)$/;
const KEY = /["'](\w+)["']\s*:\s*/g;
const USUAL_KEYS = ["route", "next", "action", "category", "intent", "decision", "classification"];

function found(text: string, pattern: RegExp, group: number): string[] {
  return [...text.matchAll(pattern)].map((match) => match[group] ?? "");
}

/** The answers that a prompt offers, likeliest first: node names, yes or no, then quoted, listed or capital words. */
export function wordsIn(prompt: string, nodes: string[]): string[] {
  const tokens = new Set(prompt.split(/[^\w-]+/));
  const words = [
    ...found(prompt, VERDICTS, 0).flatMap((pair) => pair.split(/ or |\//i)),
    ...found(prompt, QUOTED, 2),
    ...prompt.split(/\n|(?<=\.) /).flatMap(describedOptions),
    ...found(prompt, LISTED, 1),
    ...found(prompt, SHOUTED, 0).filter((word) => !NO_OPTION.test(word)),
  ];
  return [...new Set([...nodes.filter((node) => tokens.has(node)), ...words])].slice(0, MAX_WORDS);
}

function fieldFor(sketch: string, words: string[]): JsonObject {
  if (/^<?(true|false|bool)/i.test(sketch)) return { type: "boolean" };
  if (/^<?(\d|number|int|float)/i.test(sketch)) return { type: "number" };
  const own = found(sketch, /\w[\w-]*/g, 0);
  const options = /\||\bor\b/.test(sketch)
    ? own.filter((word) => word !== "or")
    : own.some((word) => words.includes(word))
      ? words
      : [];
  const item: JsonObject = options.length > 0 ? { enum: options } : { type: "string" };
  return sketch.startsWith("[") ? { type: "array", items: item } : item;
}

/** The JSON that a prompt sketches, as a schema. Undefined if it asks for none. */
export function sketchedSchema(prompt: string, words: string[]): JsonObject | undefined {
  const braced = found(prompt, /\{([^{}]*)\}/g, 1).find((inner) => /["']\s*:/.test(inner));
  if (!/json/i.test(prompt) && (braced === undefined || !/\b(reply|respond|answer|return|output)\b/i.test(prompt)))
    return undefined;
  const parts = (braced ?? "").split(KEY).slice(1);
  const fields = parts.flatMap((key, index): [string, JsonObject][] =>
    index % 2 === 0 ? [[key, fieldFor(parts[index + 1] ?? "", words)]] : [],
  );
  // A sketch such as {"route": "..."} leaves its options to the prose, and they are likeliest to be the first key's.
  const text = fields.find(([, field]) => field.type === "string");
  if (text && words.length > 0 && !fields.some(([, field]) => field.enum)) text[1] = { enum: words };
  return { type: "object", properties: Object.fromEntries(fields) };
}

/** For JSON that is only described in prose: each word under every key that might be the one. */
export function looseObjects(words: string[], text: string): Json[] {
  const keys = [...new Set([...words.filter((word) => /^\w+$/.test(word)), ...USUAL_KEYS])];
  return [...words, text].map((word) => Object.fromEntries(keys.map((key) => [key, word])));
}
