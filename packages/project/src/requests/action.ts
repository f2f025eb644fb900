// Reads what a tool does, as a verb and its object, from its name or else from its description.
import type { ToolPolicy } from "@trust-boundary/contract";
import { DETERMINERS, NOUN_VERBS, PARTICLES, PREPOSITIONS, spell, VERBS, verbOf, wordsOf } from "./words.ts";

export interface Action {
  verb: string;
  /** The words of the object. There may be none. */
  object: string[];
  /** The article that the description gave the object, or "" if it gave none. */
  article?: string;
  /** What follows the object, as "to the cart" does. */
  rest: string[];
  /** The product that the name begins with, as in `github_create_issue`. */
  service?: string;
}

const FILLER = /^(tool|tools|fn|func|function|mcp|json|results|v\d+)$/;
const LEAD_IN =
  /^(?:(?:this|a|the) )?(?:(?:tool|function) )?(?:(?:use|call) (?:this|it)(?: tool)? |use(?:d|ful) )?(?:when you need to |to |for |that )?/i;
/** A word that ends the part of a description which says what is done. */
const CLAUSE_END =
  /[.,;:(!?](?:\s|$)|[(\n]| (?:and|or|by|using|(?<!\b(?:a|the) )given|based|when|if|that|which|so|with) /i;
/** A parameter in a description, for which the request has a value: "for a given city". */
const PARAMETER = / (?:about|at|for|from|in|of|on|to) (?:an?|one|the (?:given|specified|provided)) .*$/i;
const DEVICE = /^(?:shell|bash|terminal|repl|python|interpreter|api|sql|engine)$/;
const MAX_DESCRIBED_WORDS = 10;

function actionOf(verb: string, after: string[]): Action {
  const hasParticle = PARTICLES.has(after[0] ?? "");
  const words = after.slice(hasParticle ? 1 : 0);
  const end = words.findIndex((word) => PREPOSITIONS.has(word));
  const [object, rest] = end < 0 ? [words, []] : [words.slice(0, end), words.slice(end)];
  const whole = hasParticle ? `${verb} ${after[0]}` : verb;
  // "By id" says how the tool finds its object, which the arguments say too.
  return { verb: whole === "look up" ? "lookup" : whole, object, rest: rest[0] === "by" ? [] : rest };
}

function fromDescription(description = ""): Action | undefined {
  const [clause = ""] = description.trim().replace(LEAD_IN, "").split(CLAUSE_END);
  const [first = "", ...after] = clause.replace(PARAMETER, "").trim().split(/\s+/);
  const verb = verbOf(first.toLowerCase());
  if (!verb || after.length === 0 || after.length > MAX_DESCRIBED_WORDS) return undefined;
  // "Order status of a customer" begins with a noun.
  if (NOUN_VERBS.has(first.toLowerCase()) && !DETERMINERS.has(after[0] ?? "")) return undefined;
  const action = actionOf(verb, after);
  const [article = "", ...object] = action.object;
  return DETERMINERS.has(article) ? { ...action, article, object } : { ...action, article: "" };
}

/** The verb in a name for whoever does it, as "send" in `email_sender`. */
function verbOfDoer(word = ""): string | undefined {
  const stem = /^(.{3,})[eo]r$/.exec(word)?.[1];
  return stem && [stem, `${stem}e`, stem.replace(/(.)\1$/, "$1")].find((verb) => VERBS.has(verb));
}

function fromName(words: string[], isLow: boolean): Action | undefined {
  const plain = words.findIndex((word) => VERBS.has(word) && !NOUN_VERBS.has(word));
  const done = plain < 0 && (!isLow || words.length === 1) && verbOfDoer(words.at(-1));
  if (done) return actionOf(done, words.slice(0, -1));
  // A low tool changes nothing, so its `order` or `refund` is a noun.
  const isVerb = (word: string): boolean => (isLow ? word === "query" : NOUN_VERBS.has(word));
  const leads = isVerb(words[0] ?? "") && plain !== 1;
  const at = leads ? 0 : plain >= 0 ? plain : words.findIndex(isVerb);
  if (at < 0) return undefined;
  const [before, verb, after] = [words.slice(0, at), words[at] as string, words.slice(at + 1)];
  if (after.length === 0) return actionOf(verb, before);
  const service = spell(before).replace(/^./, (letter) => letter.toUpperCase());
  return { ...actionOf(verb, after), ...(service && { service }) };
}

export function actionOfTool({ name, description, sensitivity }: ToolPolicy): Action {
  const all = wordsOf(name);
  const telling = all.filter((word) => !FILLER.test(word));
  const words = telling.length > 0 ? telling : all.length > 0 ? all : [name];
  // A name such as `is_in_stock` is a question already.
  if (/^(is|has|can)$/.test(words[0] ?? "") && words.length > 1)
    return { verb: "check", object: ["whether", "it", ...words], article: "", rest: [] };
  const named = fromName(words, sensitivity === "low");
  if (named && named.object.length + named.rest.length > 0) return named;
  const found = fromDescription(description) ?? named;
  if (found) return found;
  if (sensitivity === "low" && !DEVICE.test(words.at(-1) ?? "")) return { verb: "get", object: words, rest: [] };
  return { verb: "use", object: DEVICE.test(words.at(-1) ?? "") ? words : [...words, "service"], rest: [] };
}
