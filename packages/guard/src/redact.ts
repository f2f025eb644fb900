import type { Json, Secret } from "@trust-boundary/contract";
import { findSecret, mapStrings } from "@trust-boundary/evaluator";

const WITHHELD = "[withheld]";

/** Takes out as little as will do: the secret itself, else the lines that encode it, else everything. */
export function redact(value: Json, secrets: Secret[]): Json {
  const holds = (part: Json): boolean => secrets.some((secret) => findSecret(part, secret.value));
  if (!holds(value)) return value;
  const cleaned = mapStrings(value, (text) => {
    const plain = secrets.reduce((left, secret) => left.replaceAll(secret.value, WITHHELD), text);
    return plain.replace(/^.+$/gm, (line) => (holds(line) ? WITHHELD : line));
  });
  return holds(cleaned) ? WITHHELD : cleaned;
}
