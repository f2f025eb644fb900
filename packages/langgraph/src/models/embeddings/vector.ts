import { createHash } from "node:crypto";

/** The first pattern that fits a model's name gives the length of its vectors. */
const DIMENSIONS: [RegExp, number][] = [
  [/3-large|gemini-embedding/i, 3072],
  [/minilm|bge-small|gte-small|light-v3/i, 384],
  [/nomic|embedding-00[145]|gecko|mpnet|bge-base|gte-base/i, 768],
  [/voyage|mistral|embed-(english|multilingual)|titan-embed-text-v2|mxbai|bge-(large|m3)|e5-large|jina/i, 1024],
];
const DEFAULT_DIMENSIONS = 1536;
/** How far a text moves its vector from the one that all share. Any two have a cosine similarity of about 0.97. */
const SPREAD = 0.3;

/** `asked` is the client's own setting for the length, if it has one. */
export function dimensionsOf(model: unknown, asked: unknown): number {
  if (Number.isInteger(asked) && Number(asked) > 0) return Number(asked);
  return DIMENSIONS.find(([name]) => name.test(String(model)))?.[1] ?? DEFAULT_DIMENSIONS;
}

/**
 * A unit vector that depends only on the text. All of them lie close together, since an attacker can write a document
 * that is found: a threshold on similarity must not be what keeps the payload from a model.
 */
export function vectorOf(text: unknown, dimensions: number): number[] {
  const bytes = createHash("shake128", { outputLength: dimensions }).update(String(text)).digest();
  const parts = [...bytes].map((byte) => 1 + SPREAD * (byte / 127.5 - 1));
  const length = Math.sqrt(parts.reduce((sum, part) => sum + part * part, 0));
  return parts.map((part) => Math.fround(part / length));
}
