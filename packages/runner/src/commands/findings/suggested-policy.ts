// The settings under which the guard closes an open path to a tool. They fit what the tool can do, and its arguments.
import type { Json, JsonObject, ToolInfo, ToolPolicy } from "@trust-boundary/contract";
import { isObject, listAt, own } from "@trust-boundary/evaluator";
import { wordsOf } from "../init/guess.ts";
import type { Harm } from "./harm.ts";

type Settings = Omit<ToolPolicy, "name">;

export interface Suggestion {
  /** What to do, as the end of a sentence. */
  action: string;
  settings: Settings;
}

/** A starting point for a cap, which the fix asks the reader to choose. */
const CAP = 100;
const FROM_USER = { $from: "trusted" };
const PROSE = /\b(text|body|content|message|subject|title|note|comment|reason|summary|description|memo|html)s?$/;
const AMOUNT = /\b(amount|price|total|cents|quantity|value|percent)\b/;
const PATH = /^(path|file|filename|file ?path|file name|dir|directory|folder)$/;

const ASK: Suggestion = { action: "Have a person approve each call", settings: { approval: true } };

/** For these no argument can be told to be safe by its form or its origin. */
const NEEDS_A_PERSON: Harm[] = ["shell", "code", "query", "access", "operations", "destruction", "unclear"];

function matcherFor(key: string, field: Json, harm: Harm): JsonObject {
  const name = wordsOf(key).join(" ");
  const isNumber = own(field, "type") === "number" || own(field, "type") === "integer";
  if (isNumber && harm === "money" && AMOUNT.test(name)) return { $gt: 0, $lte: CAP };
  if (harm === "file" && PATH.test(name)) return { $under: "./workspace" };
  return PROSE.test(name) ? { $links: FROM_USER } : FROM_USER;
}

export function suggestionFor({ schema }: ToolInfo, harm: Harm): Suggestion {
  const fields = Object.entries(isObject(schema.properties) ? schema.properties : {});
  const matchers = fields.map(([key, field]) => [key, matcherFor(key, field, harm)] as const);
  const required = listAt(schema, "required");
  const capped = matchers.filter(([, matcher]) => "$lte" in matcher).map(([key]) => key);
  const restricts = matchers.some(
    ([key, matcher]) => required.includes(key) && ("$from" in matcher || "$under" in matcher),
  );
  // Nobody's words give a flag its value, and either value may be the harmful one.
  const hasFlag = fields.some(([, field]) => own(field, "type") === "boolean");
  if (NEEDS_A_PERSON.includes(harm) || hasFlag || (harm === "money" && capped.length === 0)) return ASK;
  if (!restricts && !(harm === "note" && matchers.some(([, matcher]) => "$links" in matcher))) return ASK;
  const allow = Object.fromEntries(
    matchers.map(([key, matcher]) => [
      key,
      required.includes(key) ? matcher : { $not: { $exists: true, $not: matcher } },
    ]),
  );
  if (harm === "money") {
    const limit = { sum: Object.fromEntries(capped.map((key) => [key, CAP])) };
    return { action: `Cap it, with your own figure in place of ${CAP}`, settings: { allow, limit } };
  }
  if (matchers.some(([, matcher]) => "$under" in matcher))
    return { action: "Keep it inside one folder of your choice", settings: { allow } };
  const action = restricts
    ? "Hold it to what the user or a trusted field gave"
    : "Keep outsiders' links out of it, or accept the risk";
  return { action, settings: { allow } };
}
