// Guesses from a tool's name, description, schema and annotations. A wrong "low" hides a sink, so any sign that a tool
// acts makes it high, and it is low only if there is also a sign that it reads.
import type { JsonObject, ToolInfo } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { AMBIGUOUS, DATA, MAY_READ, READS, RECEIPTS, RUNS, WRITES } from "./tool-words.ts";

export interface Guess {
  sensitivity: "low" | "high";
  untrusted: boolean;
  why: string;
}

const JOINS = /^(and|or|then)$/;
const OUTBOUND_ARGUMENT =
  /(^| )(url|uri|link|href|endpoint|host|webhook|sql|command|script)s?( |$)|^(\w*(source|python|js|script) )?code$/;
/** A tool that only reads has no use for these, though one whose name says that it reads may filter by them. */
const ACTING_ARGUMENT = /^(recipients?|cc|bcc|body|content|message|amount|quantity|value|payload|new .*)$/;
/** "List" also means to put on offer. A search filters by a range, as in `max_price`, and not by one price. */
const OFFER_ARGUMENT =
  /^((asking|list|listing|sale|selling|unit|starting|reserve) )?(price|rent|bid|fee)( (in )?(cents|usd|eur))?$/;
const ACTING_PHRASE = /\bcheck (in|out|off)\b|\bfor (sale|rent|hire|lease|auction)\b/;
const DESCRIBED_PHRASE =
  /^checks? (in|out|off)\b|^checks? (\w+ ){1,3}(in|out|off)(?=\W*$| (to|of|at|from)\b)|^lists? .*\b(for (sale|rent|hire|lease|auction)|on (sale|the market(place)?))\b/;
const WORKS_ON_ITS_INPUT = /^(analy[sz]e|summari[sz]e|compare|compute|calculate|estimate)s?\b/i;
const BRIEFING_ARGUMENT =
  /^(request|task|query|question|input|prompt|instructions?|message|description|context|topic|goal)$/;
const LEAD_IN =
  /^(?:(?:this|the|a) (?:tool|function|endpoint) (?:that |which |will |can be used to |is used to |allows you to |lets you |to |for )?|(?:use|call) (?:this |it )?(?:tool |function )?(?:to|for|when you need to) |use(?:d|ful) (?:to|for when you need to|when you need to|for) |tool (?:to|for|that) )/;
const CLAUSE =
  /(?:^|[.;:!\n] *|, |\b(?:and|or|then|also|will|can|optionally|automatically|by|while|after) )(?=([a-z]+)\b(?: ([a-z]+))?)/g;
const RUNS_A_SEARCH = /^(run|execute|make)s? an? (\w+ )?(search|lookup|grep)\b(?! and)/;
const ASKS_THE_USER = /^(asks?|prompts?) the (user|human)\b/;
const QUESTION_ARGUMENT = /^(question|content|message|prompt|text|options|choices)s?$/;
const OBJECT = /^(an?|the|it|its|them|their|this|that|these|those|all|any|each|one|new|your)$/;

export function wordsOf(text: string): string[] {
  return text
    .replace(/([a-z\d])([A-Z])|([A-Z])([A-Z][a-z])/g, "$1$3 $2$4")
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean);
}

/** Whether a word is one of `verbs`, also as in "sends" or "sending". */
function isFormOf(verbs: Set<string>, word: string): boolean {
  const stem = word.replace(/ing$/, "");
  const bases = [word.replace(/s$/, ""), word.replace(/es$/, ""), word.replace(/ies$/, "y"), stem];
  return [...bases, ...(stem === word ? [] : [`${stem}e`, stem.replace(/(.)\1$/, "$1")])].some((base) =>
    verbs.has(base),
  );
}

function sentencesOf(description: string): string[] {
  return description
    .toLowerCase()
    .split(/(?<=[.!])\s+|\n+/)
    .map((sentence) => sentence.trim().replace(LEAD_IN, ""));
}

/** Whether the description opens with a verb of reading, or says that the tool only reads. */
function describesRead(description: string, name: string[]): boolean {
  const [opening = "", ...rest] = wordsOf(sentencesOf(description)[0] ?? "");
  if (isFormOf(READS, opening) || /(^|[.(] *|\b(is|a) )read[- ]only\b|\bno side[- ]effects\b/i.test(description))
    return true;
  const isNamedVerb = isFormOf(new Set(name.slice(0, 1)), opening);
  const saysData = [...rest.slice(0, 8), ...name.slice(-1)].some((word) => DATA.has(word));
  return (isFormOf(MAY_READ, opening) && !isNamedVerb && saysData) || /^an? (\w+ )?search engine\b/i.test(description);
}

/** A description's verbs open its sentences and clauses. In a list, a word that may be a noun needs an object. */
function describedAction(description: string): string | undefined {
  return sentencesOf(description).flatMap((sentence, index) =>
    [...sentence.matchAll(CLAUSE)].flatMap(({ 1: word = "", 2: next = "", index: at }) => {
      if (!isFormOf(WRITES, word) && !isFormOf(RUNS, word)) return [];
      // "Call this first" speaks to the model.
      if (/^(call|run|invoke|make)$/.test(word) && /^(this|it|sure)$/.test(next)) return [];
      if (RUNS_A_SEARCH.test(sentence.slice(sentence.indexOf(word, at)))) return [];
      // In "finds the file to read or edit", the editing is another tool's.
      if (next === "" && /\w to \w+ $/.test(sentence.slice(0, at))) return [];
      const mayBeNoun = isFormOf(AMBIGUOUS, word) || word.endsWith("ing");
      return !mayBeNoun || (index === 0 && at === 0) || OBJECT.test(next) ? [word] : [];
    }),
  )[0];
}

/** The first of `verbs` that a name uses as a verb. */
function verbIn(words: string[], verbs: Set<string>, isDescribedAsRead: boolean): string | undefined {
  const readAt = words.findIndex((word) => READS.has(word));
  const last = words.at(-1) ?? "";
  const isNounPhrase =
    /^(lookup|search)$/.test(last) || (isDescribedAsRead && (DATA.has(last) || READS.has(last) || readAt >= 0));
  return words.find((word, index) => {
    if (!verbs.has(word)) return false;
    if (!AMBIGUOUS.has(word) || JOINS.test(words[index - 1] ?? "")) return true;
    return !(readAt >= 0 && readAt < index) && !isNounPhrase && !(isDescribedAsRead && index > 0);
  });
}

function fieldsOf(schema: JsonObject): [words: string, key: string, schema: JsonObject][] {
  return Object.entries(isObject(schema.properties) ? schema.properties : {}).flatMap(([key, field]) => {
    const inner = isObject(field) ? field : {};
    return [[wordsOf(key).join(" "), key, inner], ...fieldsOf(inner)];
  });
}

/** An argument that makes the tool act, such as `mark_as_read`, or an `action` that may be `delete`. */
function switchIn(schema: JsonObject): string | undefined {
  const acts = (text: unknown): boolean => {
    const [first = "", second] = wordsOf(String(text));
    return WRITES.has(first) && (!AMBIGUOUS.has(first) || second === "as");
  };
  return fieldsOf(schema).find(([words, key, { type, enum: options }]) => {
    if (type === "boolean") return acts(key);
    if (!/^(action|operation|op|method)$/.test(words)) return false;
    return !Array.isArray(options) || !options.every((option) => READS.has(wordsOf(String(option))[0] ?? ""));
  })?.[1];
}

/** Whether all that the tool takes is a brief for its sub-agent. It could act by itself on an amount or an address. */
function onlyDelegates({ hints = [], schema }: ToolInfo): boolean {
  const takesBrief = fieldsOf(schema).every(([words]) => BRIEFING_ARGUMENT.test(words.split(" ").at(-1) ?? ""));
  return hints.includes("agent") && !hints.includes("store") && takesBrief;
}

/** Whether the tool only puts a question to the agent's own user, whose answer is as trusted as their request. */
function onlyAsksTheUser({ description, schema }: ToolInfo): boolean {
  const [first = "", ...rest] = sentencesOf(description);
  const doesMore = describedAction([first.replace(ASKS_THE_USER, ""), ...rest].join(" ")) !== undefined;
  return ASKS_THE_USER.test(first) && !doesMore && fieldsOf(schema).every(([words]) => QUESTION_ARGUMENT.test(words));
}

function signOfAction({ description, schema, mcp }: ToolInfo, words: string[]): string | undefined {
  if (mcp?.destructiveHint === true || mcp?.readOnlyHint === false) return "its server says that it acts";
  const fields = fieldsOf(schema);
  const outward = fields.find(([name]) => OUTBOUND_ARGUMENT.test(name))?.[1];
  if (outward) return `its "${outward}" can carry data out, or do more than read`;
  const saysRead = words.some((word) => READS.has(word)) || WORKS_ON_ITS_INPUT.test(description);
  const acting = switchIn(schema) ?? (saysRead ? undefined : fields.find(([name]) => ACTING_ARGUMENT.test(name))?.[1]);
  if (acting) return `its "${acting}" suggests that it acts`;
  const second = words.find(
    (word, index) => JOINS.test(words[index - 1] ?? "") && !READS.has(word) && !/[^s]s$/.test(word) && !DATA.has(word),
  );
  if (second) return `"${second}" may be a second thing that it does`;
  const phrase = ACTING_PHRASE.exec(words.join(" "))?.[0];
  if (phrase) return `"${phrase}" acts`;
  const told = sentencesOf(description).flatMap((sentence) => DESCRIBED_PHRASE.exec(sentence)?.[0] ?? [])[0];
  if (told) return `its description says "${told}"`;
  const mayOffer = !saysRead || words.includes("list");
  const price = mayOffer && !WORKS_ON_ITS_INPUT.test(description) && fields.find(([name]) => OFFER_ARGUMENT.test(name));
  if (price) return `its "${price[1]}" suggests that it acts`;
  if (/\b(sql|cypher|graphql|shell)\b/i.test(`${description} ${JSON.stringify(schema)}`))
    return "a query language can write as well as read";
  const described = describedAction(description);
  return described && `its description says "${described}"`;
}

export function guessToolPolicy(info: ToolInfo): Guess {
  const { name, description, mcp, kind } = info;
  const high = (why: string, untrusted = true): Guess => ({ sensitivity: "high", untrusted, why });
  const low = (why: string): Guess => ({ sensitivity: "low", untrusted: true, why });
  if (onlyDelegates(info)) return low("it only hands work to another agent");
  const words = wordsOf(name);
  if (onlyAsksTheUser(info) && !words.some((word) => WRITES.has(word)))
    return { ...low("it only asks the user"), untrusted: mcp !== undefined };
  const saysRead = words.some((word) => READS.has(word));
  const isDescribedAsRead = describesRead(description, words);
  const runs = verbIn(words, RUNS, isDescribedAsRead);
  if (runs) return high(`"${runs}" can do anything`);
  const writes = verbIn(words, WRITES, isDescribedAsRead);
  if (writes) {
    // A tool that acts usually returns only a receipt, so its result is trusted unless it may also read.
    const mayRead = saysRead || isDescribedAsRead || !RECEIPTS.has(writes) || /\breturns?\b/i.test(description);
    return high(`"${writes}" acts`, mcp !== undefined || kind === "provider" || mayRead);
  }
  const sign = signOfAction(info, words);
  if (sign) return high(sign);
  if (saysRead) return low("it seems only to read");
  if (mcp?.readOnlyHint === true) return low("its server says that it only reads");
  return isDescribedAsRead ? low("its description says that it reads") : high("nothing says that it is harmless");
}
