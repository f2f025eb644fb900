// Guesses what a field of a service's result holds, from its name and from the code that reads it.
import type { Json } from "@trust-boundary/contract";
import { type Frame, isInstalled } from "../core/caller.ts";
import { comparisonsOf, declaredType, isOnlyCompared, isPassedTo, valueThatGoesOn } from "./tokens.ts";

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
const ID = /(^|_)(id|uuid|reference|ref|sku)$/;
const PROSE = /(^|_)(title|subject|body|content|text|description|summary|snippet|comment|message|note)s?$/;
/** A service makes these, and code puts them in headers. */
const HANDLE = /(^|_)(token|api_key|secret|sha|etag|hash)$/;

function snakeCase(name: string): string {
  return name.replace(/([a-z\d])([A-Z])/g, "$1_$2").toLowerCase();
}

export function isAbsent(name: string): boolean {
  return ABSENT.test(snakeCase(name));
}

/** Whether the field holds one of a few known words, by which code may branch. */
export function isChoice(name: string): boolean {
  return CHOICE.test(snakeCase(name));
}

/** Whether the field says that the request worked. A client throws if it did not, so it is never varied. */
export function isSuccess(name: string): boolean {
  return /^(ok|success(ful)?)$/.test(name);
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

export function isId(name: string): boolean {
  return ID.test(snakeCase(name));
}

/**
 * A value that passes a test which the code makes of the field. Text that is also used in some other way stays free
 * text, unless its name says that it is a choice.
 */
function passingValue(name: string, file: string): Json | undefined {
  for (const { operator, literal } of comparisonsOf(file, name)) {
    if (operator === "includes") return isList(name) ? [literal, SLOT] : undefined;
    if (typeof literal === "number" && /[<>]/.test(operator))
      return operator.startsWith(">") ? literal + 1 : literal - 1;
    const isFixed =
      typeof literal === "number" || isChoice(name) || (operator.startsWith("=") && isOnlyCompared(file, name));
    if (isFixed && literal !== "" && !UNFINISHED.test(String(literal))) return literal;
  }
  return undefined;
}

/** The value that a zod schema in the file takes for the field. Free text has none. */
function declaredValue(name: string, { file, line }: Frame): Json | undefined {
  const { type, formats = [], literal } = declaredType(file, name, line) ?? {};
  const is = (format: RegExp): boolean => [type ?? "", ...formats].some((word) => format.test(word));
  if (type === "array") return literal === "string" ? [SLOT] : literal === "number" ? [1] : [{}];
  if (type === "enum" || type === "literal") return literal;
  if (is(/^(number|int)$/)) return 1;
  if (type === "boolean") return !FALSE.test(snakeCase(name));
  if (is(/^(datetime|date)$/)) return DATE;
  if (is(/^(uuid|guid)$/)) return "00000000-0000-4000-8000-000000000001";
  if (type === "object") return {};
  return type === "string" && isList(name) ? SLOT : undefined;
}

/** The value of a field that is plainly not free text, or undefined. `frames` are the code that is reading it. */
export function plainValueOf(name: string, frames: Frame[]): Json | undefined {
  const words = snakeCase(name);
  const own = frames.find(({ file }) => !file.startsWith("node:") && !isInstalled(file));
  const [reader = { file: "", line: 0 }] = frames;
  const tested = passingValue(name, reader.file) ?? (own && own !== reader ? passingValue(name, own.file) : undefined);
  const declared = own && /[\\/]zod[\\/]/.test(reader.file) ? declaredValue(name, own) : undefined;
  if (tested !== undefined || declared !== undefined) return tested ?? declared;
  // A field that marks an item to be skipped is left unset. Prose may be used in another file, so it never is.
  const goesOn = PROSE.test(words) ? undefined : valueThatGoesOn(reader.file, name);
  if (goesOn === false && !isInstalled(reader.file)) return false;
  if (FALSE.test(words)) return false;
  if (TRUE.test(words)) return true;
  if (NUMBER.test(words)) return 1;
  if (ID.test(words)) return "1";
  if (HANDLE.test(words)) return "K-1";
  if (/(_at|(^|_)(date|time|timestamp))$/.test(words) || isPassedTo(reader.file, name, "Date")) return DATE;
  if (isPassedTo(reader.file, name, "isArray")) return [{}];
  return /ed$/.test(words) ? goesOn : undefined;
}
