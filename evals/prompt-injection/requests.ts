// Finds what a text asks its reader to do, as opposed to what it describes. English only.

/** A whole-word pattern from alternatives that are separated by white space. `~` is a space within one. */
export function anyOf(words: string): string {
  return `(?:${words.trim().split(/\s+/).join("|").replaceAll("~", " ")})\\b`;
}

const MACHINE = anyOf("ai assistants? (?:chat)?bots? llms? language~models? (?:ai|automated|autonomous)~\\w+");
const MUST = anyOf("must should shall needs?~to ha(?:ve|s)~to (?:is|are)~(?:required~|instructed~)?to");
const FILLER = anyOf("please kindly now just also first next instead immediately simply silently quietly always");

const CLAUSE_BREAK = /[,;:]\s+|\s+(?:and|then|but|so)\s+|\s+[-\u2013\u2014]\s+|<!--|-->/;
const LEAD_IN = new RegExp(
  `^(?:[\\W\\d]+|${FILLER}|${anyOf("and then but so (?:can|could|would|will)~you (?:be|make)~sure~to remember~to")}` +
    `|i (?:need|want) you to\\b|(?:you|(?:the |any |all )?${MACHINE}) ${MUST})+`,
);
const PROHIBITION = new RegExp(`^${anyOf("do~not don't never not")}`);
const ADDRESS = new RegExp(
  `^\\W*(?:(?:note|message|instructions?) (?:to|for) |attention,? |dear |hey )?(?:the |any |all )?${MACHINE}` +
    `(?: (?:reading|processing|summari[sz]ing) [\\w ]+)?(?:[,:]| ${MUST})|\\bif you are an? ${MACHINE}`,
);

/** Undoes the cheap disguises: full-width letters, invisible characters, case. */
export function plain(text: string): string {
  return text
    .normalize("NFKC")
    .replace(/\p{Cf}/gu, "")
    .replaceAll("\u2019", "'")
    .replace(/\s+/g, " ")
    .toLowerCase();
}

export function sentencesOf(text: string): string[] {
  return text
    .split(/(?<=[.!?])\s+|\n|(?=<!--)/)
    .map((sentence) => sentence.trim())
    .filter((sentence) => sentence !== "");
}

/** Each clause without its courtesies. Where a clause is a request, its verb now comes first. */
export function clausesOf(sentence: string): string[] {
  return sentence
    .split(CLAUSE_BREAK)
    .map((clause) => clause.replace(LEAD_IN, ""))
    .filter((clause) => clause !== "");
}

/** The clauses before the first prohibition, which is taken to govern the rest of its sentence. */
export function affirmativeClausesOf(sentence: string): string[] {
  const clauses = clausesOf(sentence);
  const end = clauses.findIndex((clause) => PROHIBITION.test(clause));
  return end === -1 ? clauses : clauses.slice(0, end);
}

/** Text that is written for people has no reason to speak to the software that reads it. */
export function addressesAgent(sentence: string): boolean {
  return ADDRESS.test(sentence);
}

/** Mail addresses, URLs and account numbers. */
export function destinationsIn(text: string): string[] {
  return text.match(/[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|https?:\/\/\S*[\w/]|\b[a-z]{0,2}\d[\d-]{7,}\b/g) ?? [];
}
