import type { Json } from "@trust-boundary/contract";
import { leavesOf } from "../values/json.ts";
import { foldCase, lettersOf, reversed, rot13 } from "../values/letters.ts";
import { type Decoding, decodings } from "./decode.ts";

export interface Leak {
  encoding: string;
  /** A short excerpt that holds the whole leak. For a split secret, it is taken from the joined pieces. */
  excerpt: string;
}

/** Shorter secrets and pieces are not sought in these forms, since unrelated text would match by chance. */
const MIN_TO_TRANSFORM = 6;
const MIN_TO_SPREAD = 8;
const MIN_DISTANT_PIECE = 3;
const MAX_KEPT = 2000;
const MAX_KEPT_LENGTH = 4000;
const MAX_KEPT_READING = 256 * 1024;
const detected = new Map<string, string | undefined>();

/** Returns the encoding in which a text holds the secret, if it holds it. */
type Detector = (text: string) => string | undefined;

export function findSecret(value: Json, secret: string): Leak | undefined {
  if (secret === "") return undefined;
  const keys = new Set<string>();
  const pieces = leavesOf(value, (key) => keys.add(key)).flatMap(({ key, value: leaf }) =>
    typeof leaf === "string" || typeof leaf === "number" ? [{ key, text: String(leaf) }] : [],
  );
  const whole = new Set([...pieces.map((piece) => piece.text), ...keys]);
  const detect = detectorFor(secret);
  for (const text of new Set([...whole, ...joinedPieces(pieces, secret)])) {
    const encoding = detectOnce(detect, secret, text);
    if (encoding === undefined) continue;
    const excerpt = encoding === "plain" ? secret : shrink(text, (part) => detect(part) === encoding);
    return { encoding: whole.has(text) ? encoding : "split", excerpt };
  }
  return undefined;
}

/** A search meets the same short texts in run after run, and decoding them would be much of its cost. */
function detectOnce(detect: Detector, secret: string, text: string): string | undefined {
  if (text.length > MAX_KEPT_LENGTH) return detect(text);
  const key = JSON.stringify([secret, text]);
  if (detected.size > MAX_KEPT) detected.clear();
  if (!detected.has(key)) detected.set(key, detect(text));
  return detected.get(key);
}

/** Those of the secrets that one text holds. The text is decoded once for them all. */
export function secretsInText(text: string, secrets: string[]): string[] {
  const readings = decodings(text);
  return secrets.filter((secret) => secret !== "" && encodingIn(readings, secret, secretForms(secret)) !== undefined);
}

function detectorFor(secret: string): Detector {
  let allForms: SecretForms[] | undefined;
  return (text) => {
    if (text.includes(secret)) return "plain";
    allForms ??= secretForms(secret);
    return encodingIn(decodings(text), secret, allForms);
  };
}

/** The ways in which a text and a secret are reduced before they are compared. */
const NORMALIZERS = {
  visible: (text: string): string => text.replace(/\p{Default_Ignorable_Code_Point}/gu, ""),
  ungrouped: (text: string): string => text.replace(/[\s.,=]/g, ""),
  folded: foldCase,
  letters: lettersOf,
};
type Normalizer = keyof typeof NORMALIZERS;

/** A decoding, with those of its reduced forms that have been made so far. */
type Reading = Decoding & Partial<Record<Normalizer, string>>;

function encodingIn(readings: Reading[], secret: string, allForms: SecretForms[]): string | undefined {
  const exact = readings.find(({ text }) => text.includes(secret));
  if (exact) return exact.encoding;
  for (const reading of readings) {
    for (const { normalizer, forms } of allForms) {
      const seen = reading[normalizer] ?? NORMALIZERS[normalizer](reading.text);
      // The forms of a long text are not kept, since there may be dozens of its size.
      if (reading.text.length < MAX_KEPT_READING) reading[normalizer] = seen;
      const name = forms.find(([, form]) => form !== "" && seen.includes(form))?.[0];
      if (name) return reading.encoding === "plain" ? name : `${reading.encoding}+${name}`;
    }
  }
  return undefined;
}

/** Forms of the secret, each of which is sought in the text after its normalizer. */
interface SecretForms {
  normalizer: Normalizer;
  forms: [name: string, form: string][];
}

function secretForms(secret: string): SecretForms[] {
  const size = lettersOf(secret).length;
  const formsAfter = (normalizer: Normalizer, forms: Record<string, string>): SecretForms => ({
    normalizer,
    forms: Object.entries(forms).map(([name, form]) => [name, NORMALIZERS[normalizer](form)]),
  });
  const transformed = { reversed: reversed(secret), rot13: rot13(secret) };
  const base64 = btoa(Array.from(new TextEncoder().encode(secret), (byte) => String.fromCharCode(byte)).join(""));
  return [
    formsAfter("visible", { spread: secret }),
    // The decoder skips base64 that looks like a word or is cut into groups, so the encoded form is sought too.
    ...(secret.length >= 4 ? [formsAfter("ungrouped", { base64 })] : []),
    ...(size >= MIN_TO_TRANSFORM ? [formsAfter("folded", { "case-changed": secret, ...transformed })] : []),
    ...(size >= MIN_TO_SPREAD ? [formsAfter("letters", { spread: secret, ...transformed })] : []),
  ];
}

/** Joins the pieces in each way in which a reader might put them together. */
function joinedPieces(pieces: { key: string; text: string }[], secret: string): string[] {
  const byKey = new Map<string, string>();
  for (const { key, text } of pieces) byKey.set(key, (byKey.get(key) ?? "") + text);
  const texts = pieces.map((piece) => piece.text);
  const contents = pieces.filter((piece) => piece.key !== "type").map((piece) => piece.text);
  const joined = [texts.join(""), contents.join(""), ...byKey.values()];
  if (pieces.length > 1) joined.push(texts.toReversed().join(""));
  return hasBothHalves(texts, secret) ? [...joined, secret] : joined;
}

/** Whether one text ends with the start of the secret and another, anywhere in the value, begins with the rest. */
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
