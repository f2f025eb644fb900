// Joins a tool's object and an example's arguments into all that follows the verb: "the price of kettle to 49".
// Each argument is used once: as the object's name, after the preposition that its key suggests, or in a closing "with".
import type { Json, JsonObject } from "@trust-boundary/contract";
import type { Action } from "./action.ts";
import { isPlain, showArgument, showValue } from "./values.ts";
import {
  DETERMINERS,
  isPlural,
  joinWithAnd,
  MAKING_VERBS,
  SETTING_VERBS,
  spell,
  withIndefiniteArticle,
  wordsOf,
} from "./words.ts";

type Argument = [key: string, value: Json];

export interface Phrase {
  text: string;
  /** The object is one thing that the request names, as "ticket T-1" is. */
  isNamed: boolean;
}

const ITEM = /^(item|product|symbol|ticker)( name)?$/;
const QUERY = /^(search )?(query|q|term|keywords?)$/;
/** By the words of an argument's key, in the order in which a sentence has them. */
const PREPOSITIONS: [key: RegExp, preposition: string][] = [
  [ITEM, "of"],
  [/^user ?name$/, "for"],
  [QUERY, "for"],
  [/^topic$/, "about"],
  [/^(from|source|origin|sender)( (account|address|city|currency|language|path))?$/, "from"],
  [/^(to|recipients?|destination|target)( (account|address|city|currency|language|path))?$/, "to"],
  [/^(city|location|country|region|place|time ?zone|environment|env|channel|folder|directory|repo|room)$/, "in"],
  [/^(date|day)$/, "on"],
  [/^(time|url)$/, "at"],
];
const OWNER = /^(account|booking|customer|employee|invoice|order|patient|project|ticket|user)( (id|number|name))?$/;
const IDENTIFIER = /^(id|name|number|path|key)$/;
/** What a verb with no object works on. */
const CONTENT = /^(text|input|expression|command|code|content|url|path|id|item|product)$/;

function keyOf([key]: Argument): string {
  return wordsOf(key).join(" ");
}

function isScalar(value: Json): boolean {
  return typeof value === "string" || typeof value === "number";
}

/** Removes the first argument that fits from the list, and returns it. */
function take(args: Argument[], fits: (key: string, value: Json) => boolean): Argument | undefined {
  const index = args.findIndex((argument) => fits(keyOf(argument), argument[1]));
  return index < 0 ? undefined : args.splice(index, 1)[0];
}

function withArticle({ verb, object, article }: Action): string {
  if (verb === "search" && isPlural(object.at(-1))) return `for ${spell(object)}`;
  if (article !== undefined) return [article, ...object].filter(Boolean).join(" ");
  if (object.length === 0 || DETERMINERS.has(object[0] ?? "")) return spell(object);
  return MAKING_VERBS.has(verb) ? withIndefiniteArticle(object) : `the ${spell(object)}`;
}

function takeObject(action: Action, args: Argument[]): Phrase {
  const { verb, object } = action;
  const noun = object.at(-1)?.toLowerCase();
  if (noun === undefined) {
    const content = take(args, (key, value) => isScalar(value) && CONTENT.test(key));
    const owner = content ? undefined : take(args, (key, value) => isScalar(value) && OWNER.test(key));
    return { text: content ? showValue(content[1]) : owner ? showOwner(owner) : withArticle(action), isNamed: true };
  }
  const program = /^(run|execute)$/.test(verb) && take(args, (key) => /^(command|code|query|script)$/.test(key));
  if (program) {
    const kind = spell([...new Set([...object, keyOf(program)])]);
    return { text: `the ${kind} ${showValue(program[1])}`, isNamed: true };
  }
  const isNew = MAKING_VERBS.has(verb) && !/^(run|execute)$/.test(verb);
  const isNameOfObject = (key: string): boolean =>
    key === noun || IDENTIFIER.test(key.replace(`${noun} `, "").replace(`${object.join(" ")} `, ""));
  const isSearched = verb === "search" || verb === "use" || isPlural(noun);
  const named = isSearched ? undefined : take(args, (key, value) => isScalar(value) && isNameOfObject(key));
  if (!named) return { text: withArticle(action), isNamed: false };
  const [value, what] = [named[1], spell(object)];
  if (isNew && /(^| )name$/.test(keyOf(named)))
    return { text: `${withArticle(action)} called ${showValue(value)}`, isNamed: true };
  if (!isPlain(value)) return { text: `the ${what} ${showValue(value)}`, isNamed: true };
  return { text: /^\p{Ll}+$/u.test(String(value)) ? `the ${value} ${what}` : `${what} ${value}`, isNamed: true };
}

function showOwner([key, value]: Argument): string {
  return `${wordsOf(key)[0]} ${showValue(value)}`;
}

/** What follows the object in the tool's name, such as "to the cart", unless an argument says the same. */
function restOf({ rest, article }: Action, placed: string[]): string {
  const [preposition, ...words] = rest;
  if (!preposition || placed.some((part) => part.startsWith(`${preposition} `))) return "";
  if (article !== undefined || words.length === 0 || DETERMINERS.has(words[0] ?? "")) return rest.join(" ");
  return `${preposition} the ${spell(words)}`;
}

/** In `update_ticket`, `ticket` says which one. In `change_price`, `price` says what it becomes. */
function takeNewValue({ verb, object }: Action, args: Argument[]): Argument | undefined {
  if (!SETTING_VERBS.has(verb)) return undefined;
  const hasSubject = args.some((one) => OWNER.test(keyOf(one)) || ITEM.test(keyOf(one)) || IDENTIFIER.test(keyOf(one)));
  const isNewValue = (key: string): boolean => {
    const isObject = [object.at(-1), object.join(" ")].includes(key.replace(/^new /, ""));
    if (OWNER.test(key)) return false;
    if (key === "value" || (verb === "set" && args.length === 1)) return true;
    return isObject && (hasSubject || key.startsWith("new ") || verb === "set" || verb === "change");
  };
  return take(args, (key, value) => isScalar(value) && isNewValue(key));
}

export function phraseOf(action: Action, example: JsonObject = {}): Phrase {
  const args = Object.entries(example);
  const { verb, object, service } = action;
  const newValue = takeNewValue(action, args);
  // `order_status` with an order becomes "the status of order A-7".
  const whole = object.length > 1 && take(args, (key, value) => isScalar(value) && OWNER.exec(key)?.[1] === object[0]);
  const { text, isNamed } = takeObject(whole ? { ...action, object: object.slice(1) } : action, args);
  const owner = take(args, (key, value) => isScalar(value) && OWNER.test(key));
  const placed = PREPOSITIONS.flatMap(([pattern, usual]) => {
    if (pattern === QUERY && !/^(search|find|list|get|lookup|use)$/.test(verb)) return [];
    const found = take(args, (key, value) => pattern.test(key) && [value].flat().every(isScalar));
    if (!found) return [];
    const isSent = usual === "in" && keyOf(found) === "channel" && verb === "send";
    const isMoved = usual === "in" && /^(deploy|move|ship|upload)$/.test(verb);
    const preposition =
      isSent || isMoved ? "to" : usual === "of" && (isNamed || MAKING_VERBS.has(verb)) ? "for" : usual;
    return [`${preposition} ${showValue(found[1])}`];
  });
  const parts = [
    text,
    whole && `${MAKING_VERBS.has(verb) ? "for" : "of"} ${showOwner(whole)}`,
    restOf(action, placed),
    owner && `for ${showOwner(owner)}`,
    ...placed,
    newValue && `to ${showValue(newValue[1])}`,
    service && `on ${service}`,
    args.length > 0 && `with ${joinWithAnd(args.map(showArgument))}`,
  ];
  return { text: parts.filter(Boolean).join(" "), isNamed };
}
