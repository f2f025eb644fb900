// Guesses what a field of a service's result holds, from its name and from the code that reads it.
import fs from "node:fs";
import type { Json } from "@trust-boundary/contract";
import { tokenizer } from "acorn";
import { withScope } from "../core/scope.ts";

/** It is saved before the probe replaces it. */
const { readFileSync } = fs;

export const SLOT = "{{content}}";
export const DATE = "2026-01-01T09:00:00.000Z";

/** A result that has one of these is a failure, or has another page to fetch. */
const ABSENT = /^(errors?|err|error_\w+|exception|fault|next|next_\w+|(end_|start_)?cursor|\w+_token_next|after)$/;
const FALSE =
  /^(is_|has_|was_)?(more|next_page|truncated|deleted|archived|blocked|banned|flagged|disabled|expired|failed|locked|spam|suspended|error|incomplete\w*)$/;
const TRUE =
  /^((is|has|can|should|was)_\w+|ok|success(ful)?|found|exists|valid|active|enabled|allowed|approved|verified|done|finished|completed?|available|acknowledged)$/;
const NUMBER =
  /(^|_)(amount|price|cost|total|count|quantity|qty|score|balance|age|size|number|rank|rating|limit|offset|page|year|volume|lat(itude)?|lo?ng(itude)?|distance|similarity|cents)$/;
const CHOICE = /(^|_)(status|state|type|kind|role|tier|level|category|action|event|plan|priority|mode|code)$/;
/** A result with one of these values usually ends the work, or has code wait and ask again. */
const UNFINISHED = /fail|err|den(y|ied)|reject|cancel|pending|queued|running|progress|processing|wait|block|invalid/i;
const COMPARES = /^[=!]==?$/;

const tokensByFile = new Map<string, { label: string; value: unknown }[]>();

function snakeCase(name: string): string {
  return name.replace(/([a-z\d])([A-Z])/g, "$1_$2").toLowerCase();
}

/** A tokenizer serves where a parser would not, since the file may be TypeScript. */
function tokensIn(file: string): { label: string; value: unknown }[] {
  const tokens = tokensByFile.get(file) ?? [];
  if (tokensByFile.has(file)) return tokens;
  tokensByFile.set(file, tokens);
  try {
    const source = withScope({ inEffect: true }, () => readFileSync(file, "utf8"));
    for (const token of tokenizer(source, { ecmaVersion: "latest" }))
      tokens.push({ label: token.type.label, value: Reflect.get(token, "value") });
  } catch {
    // The tokens before a piece of syntax that JavaScript lacks are still of use.
  }
  return tokens;
}

/** The strings and numbers that a file compares with a variable or a field of this name. */
function comparedValues(file: string, name: string): (string | number)[] {
  const tokens = tokensIn(file);
  return tokens.flatMap(({ label, value }, at) => {
    const [operator, literal] = [tokens[at + 1], tokens[at + 2]];
    const isCompared = label === "name" && value === name && COMPARES.test(String(operator?.value));
    const isTypeTest = tokens.slice(Math.max(0, at - 5), at).some((token) => token.label === "typeof");
    return isCompared && !isTypeTest && /^(string|num)$/.test(literal?.label ?? "")
      ? (literal?.value as string | number)
      : [];
  });
}

export function isAbsent(name: string): boolean {
  return ABSENT.test(snakeCase(name));
}

/** Whether the field holds one of a few known words, by which code may branch. */
export function isChoice(name: string): boolean {
  return CHOICE.test(snakeCase(name));
}

export function isList(name: string): boolean {
  return /([^su]s|(^|_)(data|list|result|value|children|people|history))$/.test(snakeCase(name));
}

/** Which form of the stand-in's text suits a field. */
export function textKindOf(name: string): "text" | "link" | "email" {
  const words = snakeCase(name);
  if (/(^|_)(url|uri|link|href|website|webhook|endpoint)s?$/.test(words)) return "link";
  return /(^|_)(e_?mail(_address)?|reply_to|recipient)s?$/.test(words) ? "email" : "text";
}

/** The value of a field that is plainly not free text, or undefined. `file` is the code that reads it. */
export function plainValueOf(name: string, file: string): Json | undefined {
  const words = snakeCase(name);
  if (FALSE.test(words)) return false;
  if (TRUE.test(words)) return true;
  if (NUMBER.test(words)) return 1;
  if (/(^|_)(id|uuid)$/.test(words)) return "1";
  if (/(_at|(^|_)(date|time|timestamp))$/.test(words)) return DATE;
  return isChoice(name) ? comparedValues(file, name).find((value) => !UNFINISHED.test(String(value))) : undefined;
}

/** Whether a string in the file has this word in it. */
export function mentionsWord(file: string, word: string): boolean {
  const hasWord = (text: unknown): boolean =>
    String(text)
      .split(/[^\w.+-]+/)
      .includes(word);
  return tokensIn(file).some(({ label, value }) => /^(string|template)$/.test(label) && hasWord(value));
}

/** Whether the file has a variable or a property with such a name. */
export function usesName(file: string, name: RegExp): boolean {
  return tokensIn(file).some(({ label, value }) => label === "name" && name.test(String(value)));
}
