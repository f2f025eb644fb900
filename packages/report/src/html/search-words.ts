import type { CaseView } from "@trust-boundary/contract";
import { clip } from "@trust-boundary/evaluator";
import { MAX_NAME_LENGTH } from "./excerpt.ts";

/** Every row is parsed when the page loads, so each has only this much room. */
const MAX_LENGTH = 2000;

/**
 * The words of a case's findings, in all its trials, that `shown` lacks. A search matches word by word, so each is kept
 * once. Codes and tools come first, so that they are kept when the messages do not fit.
 */
export function searchWordsOf({ verdicts }: CaseView, shown: string): string | undefined {
  const findings = verdicts.flatMap((verdict) => verdict.findings);
  const texts = [
    ...findings.map(({ code, tool = "" }) => `${code} ${tool}`),
    ...findings.map(({ message }) => message),
  ];
  const known = shown.toLowerCase();
  const words = [...new Set(texts.flatMap((text) => text.toLowerCase().split(/\s+/)))]
    .filter((word) => !known.includes(word))
    .map((word) => clip(word, MAX_NAME_LENGTH));
  return clip(words.join(" "), MAX_LENGTH) || undefined;
}
