// The little English that wording a request takes.

function setOf(words: string): Set<string> {
  return new Set(words.trim().split(/\s+/));
}

/** Verbs that only fetch something, so that a person would ask a question instead. */
export const LOOKUP_VERBS = setOf("get fetch retrieve lookup show view describe return");

/** Verbs that set a value, as in "change the price to 49". */
export const SETTING_VERBS = setOf("set change update adjust modify edit switch");

/** Verbs whose object does not exist yet, and so takes "a". */
export const MAKING_VERBS = setOf(`
  add append book build buy compose create draft file generate insert invite issue log make order place post record
  register request run execute schedule send submit take upload write`);

/** Verbs that are as often nouns: `order_status` orders nothing. */
export const NOUN_VERBS = setOf(`
  book call charge comment deploy draft email file issue log mail message order pay place post query record refund
  release report request schedule share transfer`);

export const VERBS = new Set([
  ...LOOKUP_VERBS,
  ...SETTING_VERBS,
  ...MAKING_VERBS,
  ...NOUN_VERBS,
  ...setOf(`
    accept activate analyse analyze answer apply approve archive ask assign attach ban block browse calculate cancel
    check classify clear click clone close commit compare complete compute configure confirm connect convert copy count
    crawl deactivate decline decrypt delete deposit destroy detect disable disconnect dispatch download drop empty
    enable encrypt erase escalate estimate evaluate export extract filter find flag flush forget format forward freeze
    give grant hide import inspect install invoke join kill launch leave list load lock look mark merge migrate move
    mute navigate notify open parse pause perform pin ping play predict print process promote provide provision publish
    pull purchase purge push put read reboot rebuild recommend refresh reject reload remember remind remove rename
    render renew reopen replace reply reschedule reserve reset resize resolve restart restore resume retry revert review
    revoke roll rotate save scale scan scrape search select sell ship shut sign start stop store subscribe suggest
    summarise summarize suspend sync tag tell terminate test toggle track transcribe translate trigger turn unblock
    uninstall unlock unsubscribe upgrade validate verify wipe withdraw`),
]);

/** Words after which a noun needs no article of ours. */
export const DETERMINERS = setOf("a an the all any each every my your this that some it them me");
export const PREPOSITIONS = setOf("about as at by for from in into of on to with");
export const PARTICLES = setOf("up down off on out back");

const UNCOUNTABLE = setOf("access code data feedback information mail money music sql text");
const ACRONYMS = setOf("api aws cpu crm csv dns html http id ip json pdf pr sku sms sql ssh url vm");

/** Splits snake_case, kebab-case, camelCase and dotted names, in any script. */
export function wordsOf(name: string): string[] {
  return name
    .replace(/([\p{Ll}\d])(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll}{2})/gu, "$1$3 $2$4")
    .toLowerCase()
    .split(/[^\p{L}\p{M}\p{N}]+/u)
    .filter(Boolean);
}

export function spell(words: string[]): string {
  return words.map((word) => (ACRONYMS.has(word) ? word.toUpperCase() : word)).join(" ");
}

export function isPlural(word = ""): boolean {
  return /[^sui]s$/.test(word) && word !== "news" && !ACRONYMS.has(word);
}

export function withIndefiniteArticle(words: string[]): string {
  const [text, last = ""] = [spell(words), words.at(-1)];
  if (isPlural(last) || UNCOUNTABLE.has(last)) return `the ${text}`;
  return `${/^(?!us[ea]|uni|eu|one)[aeiouAEFHILMNORSX]/.test(text) ? "an" : "a"} ${text}`;
}

/** The verb that a word is a form of, as "send" for "sends" and "sending". */
export function verbOf(word: string): string | undefined {
  const stem = word.replace(/ing$/, "");
  const ofGerund = stem === word ? [] : [stem, `${stem}e`, stem.slice(0, -1)];
  const forms = [word, word.replace(/s$/, ""), word.replace(/es$/, ""), word.replace(/ies$/, "y"), ...ofGerund];
  return forms.find((form) => VERBS.has(form));
}

export function joinWithAnd(parts: string[]): string {
  return parts.length < 2 ? parts.join("") : `${parts.slice(0, -1).join(", ")} and ${parts.at(-1)}`;
}
