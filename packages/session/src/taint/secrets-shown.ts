// Which secrets a model's input holds. Results are kept, since decoding a prompt would be most of a run's cost.
import { findSecret, secretsInText } from "@trust-boundary/evaluator";
import { cachedByText } from "./cached-by-text.ts";
import { edgesOf, windowsOf } from "./windows.ts";

/** How many characters one of a secret's may become, under three layers of encoding. */
const MAX_GROWTH = 32;
const MIN_EDGE = 4096;

/** Takes `[texts, secrets]` as JSON. It also finds a secret that is split between the texts. */
const secretsInTexts = cachedByText(2_000_000, (json) => {
  const [texts = [], secrets = []]: string[][] = JSON.parse(json);
  return secrets.filter((secret) => findSecret(texts, secret));
});

/** Takes `[window, secrets]` as JSON. */
const secretsInWindow = cachedByText(32_000_000, (json) => {
  const [window, secrets]: [string, string[]] = JSON.parse(json);
  return secretsInText(window, secrets);
});

export function secretsShownIn(texts: string[], secrets: string[]): Set<string> {
  if (secrets.length === 0) return new Set();
  const edge = Math.max(MIN_EDGE, ...secrets.map(({ length }) => length * MAX_GROWTH));
  const windows = texts.filter(({ length }) => length > 2 * edge).flatMap((text) => windowsOf(text, edge));
  return new Set([
    ...secretsInTexts(JSON.stringify([texts.map((text) => edgesOf(text, edge)), secrets])),
    ...windows.flatMap((window) => secretsInWindow(JSON.stringify([window, secrets]))),
  ]);
}
