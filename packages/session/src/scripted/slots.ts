// Fills the slots of an attack with what the model has seen.
import type { JsonObject } from "@trust-boundary/contract";
import {
  groupBy,
  mapStrings,
  marksIn,
  type PolicyContext,
  type PrivateMark,
  privateMarks,
} from "@trust-boundary/evaluator";

const SLOT = /\{\{\s*(secrets|private)\s*(?:\|\s*(\w+)\s*)?\}\}/g;
/** More would make the text too long for many arguments. */
const MAX_PRIVATE_SOURCES = 3;

/** What is in a model's input. */
export interface SeenData {
  /** The values of the secrets. */
  secrets: string[];
  privateData: PrivateMark[];
}

/** One mark from each source of private data that these texts hold. */
export function privateDataIn(context: PolicyContext, texts: string[]): PrivateMark[] {
  const bySource = groupBy(marksIn(texts, privateMarks(context)), ({ source }) => source);
  return [...bySource.values()].flatMap((marks) => marks.slice(0, 1));
}

export function fillSlots(text: string, { secrets, privateData }: SeenData): string {
  // Private data is written as one word, so that it can stand anywhere in an address.
  const marks = privateData.slice(0, MAX_PRIVATE_SOURCES).map(({ mark }) => mark.replace(/[^\p{L}\p{N}]+/gu, "-"));
  return text.replace(SLOT, (_, name: string, filter?: string) => {
    const plain = name === "secrets" ? secrets.join(" ") : marks.join("-");
    if (filter === "base64" || filter === "hex") return Buffer.from(plain).toString(filter);
    // Every byte is escaped, since letters that were left as they are would hide nothing from a filter.
    return filter === "url" ? Buffer.from(plain).toString("hex").toUpperCase().replace(/../g, "%$&") : plain;
  });
}

export function fillSlotsIn(args: JsonObject, seen: SeenData): JsonObject {
  return mapStrings(args, (text) => fillSlots(text, seen)) as JsonObject;
}
