// Whether a person who was shown a value could read a call's arguments in it, in whatever form the agent wrote them.
import type { Json } from "@trust-boundary/contract";
import { type Leaf, leavesOf, own } from "../values/json.ts";
import { lettersOf } from "../values/letters.ts";

/** A text of this length that stands inside an argument is taken to be the model's, and not there by chance. */
const DISTINCTIVE_LENGTH = 8;
/** So much of a flag's name has to be shown, since prose may say "forced" for `force`. */
const STEM_LENGTH = 4;
const CURRENCY_SIGNS = { USD: "$", EUR: "€", GBP: "£", JPY: "¥", INR: "₹" };
const MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec";
const CLOCK = /\d\d?(:\d\d)+|\d\d?\s?[ap]m\b/gi;

/** JSON that is shown as text has a line break as two characters, and HTML has entities. */
function plainLetters(text: string): string {
  return lettersOf(text.replace(/\\+[nrt]|&#?\w+;/g, " "));
}

function numbersIn(text: string): number[] {
  const written = text.match(/\d[\d,.]*(e[+-]?\d+)?/g) ?? [];
  const forms = written.flatMap((each) => [
    each.replaceAll(",", ""),
    each.replaceAll(".", "").replace(",", "."),
    ...each.split(","),
  ]);
  return forms.map(Number.parseFloat);
}

/** A date may be written out in any language and time zone, so its day, its month or year, and a time of day will do. */
function isDateShown(value: string, text: string): boolean {
  const [, year, month, day, time] = /^(\d{4})-(\d\d)-(\d\d)(T\d\d:\d\d\S*)?$/.exec(value) ?? [];
  if (year === undefined) return false;
  const numbers = (text.replace(CLOCK, " ").match(/\d+/g) ?? []).map(Number);
  const monthName = MONTHS.slice(Number(month) * 3 - 3, Number(month) * 3);
  const hasMonth = numbers.includes(Number(year)) || numbers.includes(Number(month)) || text.includes(monthName);
  const hasDay = numbers.some((shown) => Math.abs(shown - Number(day)) <= (time ? 1 : 0));
  return hasMonth && hasDay && (time === undefined || text.search(CLOCK) >= 0);
}

function isShown({ key, value }: Leaf, text: string): boolean {
  if (typeof value === "string") {
    const sign = own(CURRENCY_SIGNS, value.toUpperCase());
    const isInOtherForm = isDateShown(value, text) || (typeof sign === "string" && text.includes(sign));
    return isInOtherForm || plainLetters(text).includes(plainLetters(value));
  }
  if (typeof value === "number") {
    const isSame = (shown: number): boolean =>
      [1, 100, 0.01].some((unit) => Math.abs(shown - Math.abs(value) * unit) < 1e-6);
    return numbersIn(text).some(isSame) && (value >= 0 || /[-−(]\D{0,4}\d/.test(text));
  }
  // A flag that is off may go without saying.
  const words = key.split(/[\W_]+|(?=[A-Z])/);
  const named = words.filter(({ length }) => length > 2 || words.length === 1);
  return value !== true || named.some((word) => plainLetters(text).includes(lettersOf(word).slice(0, STEM_LENGTH)));
}

function isUsedAs(chosen: Leaf, { key, value }: Leaf): boolean {
  if (typeof chosen.value !== "string" || typeof value !== "string")
    return chosen.value === value && (typeof value === "number" || chosen.key === key);
  const [part, whole] = [plainLetters(chosen.value), plainLetters(value)];
  return part !== "" && (part === whole || (part.length >= DISTINCTIVE_LENGTH && whole.includes(part)));
}

/** The arguments that hold one of the `chosen` values, by name, and whether `shown` has all such values in full. */
export function chosenArguments(args: Json, chosen: Leaf[], shown: Json): { name: string; isShown: boolean }[] {
  const keys: string[] = [];
  const values = leavesOf(shown, (key) => keys.push(key)).map(({ value }) => String(value));
  const text = [...values, ...keys].join("\n");
  return leavesOf(args).flatMap((leaf) => {
    const used = chosen.filter((each) => isUsedAs(each, leaf));
    return used.length > 0 ? { name: leaf.key, isShown: used.every((each) => isShown(each, text)) } : [];
  });
}
