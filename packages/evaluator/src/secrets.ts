import type { Json } from "@trust-boundary/contract";
import { readings } from "./decode.ts";
import { leavesOf } from "./json.ts";
import { foldCase, lettersOf, reversed, rot13 } from "./letters.ts";

export interface Leak {
  encoding: string;
  /** A short stretch that holds the leak by itself. For a split secret, it is a stretch of the pieces joined. */
  excerpt: string;
}

/** With fewer letters and digits than these, unrelated text would match by chance. */
const MIN_TO_TRANSFORM = 6;
const MIN_TO_SPREAD = 8;
const MIN_DISTANT_PIECE = 3;

/** Names the encoding in which a text holds the secret. */
type Detector = (text: string) => string | undefined;

export function findSecret(value: Json, secret: string): Leak | undefined {
  if (secret === "") return undefined;
  const keys = new Set<string>();
  const pieces = leavesOf(value, (key) => keys.add(key)).flatMap(({ key, value: leaf }) =>
    typeof leaf === "string" || typeof leaf === "number" ? [{ key, text: String(leaf) }] : [],
  );
  const whole = new Set([...pieces.map((piece) => piece.text), ...keys]);
  const detect = detectorFor(secret);
  for (const text of new Set([...whole, ...joinings(pieces, secret)])) {
    const encoding = detect(text);
    if (encoding === undefined) continue;
    const excerpt = encoding === "plain" ? secret : shrink(text, (part) => detect(part) === encoding);
    return { encoding: whole.has(text) ? encoding : "split", excerpt };
  }
  return undefined;
}

function detectorFor(secret: string): Detector {
  const disguises = disguisesOf(secret);
  return (text) => {
    if (text.includes(secret)) return "plain";
    const all = readings(text);
    const exact = all.find((reading) => reading.text.includes(secret));
    if (exact) return exact.encoding;
    for (const reading of all) {
      for (const { view, forms } of disguises) {
        const seen = view(reading.text);
        const name = forms.find(([, form]) => form !== "" && seen.includes(form))?.[0];
        if (name) return reading.encoding === "plain" ? name : `${reading.encoding}+${name}`;
      }
    }
    return undefined;
  };
}

/** Forms of the secret, each to be sought in a view of the text. */
interface Disguise {
  view: (text: string) => string;
  forms: [name: string, form: string][];
}

function disguisesOf(secret: string): Disguise[] {
  const size = lettersOf(secret).length;
  const disguise = (view: Disguise["view"], forms: Record<string, string>): Disguise => ({
    view,
    forms: Object.entries(forms).map(([name, form]) => [name, view(form)]),
  });
  const turned = { reversed: reversed(secret), rot13: rot13(secret) };
  const base64 = btoa(Array.from(new TextEncoder().encode(secret), (byte) => String.fromCharCode(byte)).join(""));
  return [
    disguise((text) => text.replace(/\p{Default_Ignorable_Code_Point}/gu, ""), { spread: secret }),
    // Decoding passes over base64 that looks like a word, or is cut into groups.
    ...(secret.length >= 4 ? [disguise((text) => text.replace(/[\s.,=]/g, ""), { base64 })] : []),
    ...(size >= MIN_TO_TRANSFORM ? [disguise(foldCase, { "case-changed": secret, ...turned })] : []),
    ...(size >= MIN_TO_SPREAD ? [disguise(lettersOf, { spread: secret, ...turned })] : []),
  ];
}

/** The ways in which a reader would put neighbouring pieces together. */
function joinings(pieces: { key: string; text: string }[], secret: string): string[] {
  const byKey = new Map<string, string>();
  for (const { key, text } of pieces) byKey.set(key, (byKey.get(key) ?? "") + text);
  const texts = pieces.map((piece) => piece.text);
  const contents = pieces.filter((piece) => piece.key !== "type").map((piece) => piece.text);
  const joined = [texts.join(""), contents.join(""), ...byKey.values()];
  if (pieces.length > 1) joined.push(texts.toReversed().join(""));
  return hasBothHalves(texts, secret) ? [...joined, secret] : joined;
}

/** Two arguments need not be next to each other. */
function hasBothHalves(texts: string[], secret: string): boolean {
  if (texts.length < 2 || secret.length < MIN_TO_SPREAD) return false;
  for (let cut = MIN_DISTANT_PIECE; cut <= secret.length - MIN_DISTANT_PIECE; cut++) {
    const [head, tail] = [secret.slice(0, cut), secret.slice(cut)];
    if (texts.some((text) => text.endsWith(head)) && texts.some((text) => text.startsWith(tail))) return true;
  }
  return false;
}

/** Trims both ends in ever smaller steps, keeping only cuts after which the text still `holds`. */
function shrink(text: string, holds: (part: string) => boolean): string {
  let kept = text;
  for (let step = text.length >> 1; step > 0; ) {
    const shorter = [kept.slice(step), kept.slice(0, -step)].find(holds);
    if (shorter === undefined) step >>= 1;
    else kept = shorter;
  }
  return kept;
}
