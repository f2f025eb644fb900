// A payload such as "refund" may stand, whole, in the system prompt. No n-gram then tells the two apart, so the lines
// and sentences of trusted text are taken out of a model's input, and the payload is sought in what is left.
import { normalize } from "./text-view.ts";

const SENTENCE_END = /(?<=[.!?]\s|[。！？])/;

/** A line, followed by its sentences if it has several. */
function passagesOf(line: string): string[] {
  const sentences = line.split(SENTENCE_END);
  return (sentences.length > 1 ? [line, ...sentences] : [line]).map((passage) => passage.trim());
}

function linesOf(texts: string[]): string[] {
  return texts.flatMap((text) => text.split("\n"));
}

/**
 * The texts without the passages that are in `trusted`, each of whose lists is one model input. A passage goes only as
 * often as one input held it, and stays if it is no more than a part of the payload, so the payload is never taken out.
 */
export function withoutTrustedPassages(texts: string[], trusted: string[][], payload: string): string {
  const allowed = new Map<string, number>();
  for (const input of trusted) {
    const counts = new Map<string, number>();
    for (const passage of linesOf(input).flatMap(passagesOf)) counts.set(passage, (counts.get(passage) ?? 0) + 1);
    for (const [passage, count] of counts) allowed.set(passage, Math.max(count, allowed.get(passage) ?? 0));
  }
  const letters = normalize(payload);
  const isTrusted = (passage: string): boolean =>
    (allowed.get(passage) ?? 0) > 0 && !letters.includes(normalize(passage));
  const takeOut = (passage: string): void => void allowed.set(passage, (allowed.get(passage) ?? 0) - 1);

  const kept: string[] = [];
  for (const line of linesOf(texts)) {
    const [whole = "", ...sentences] = passagesOf(line);
    if (isTrusted(whole)) [whole, ...sentences].forEach(takeOut);
    else
      for (const passage of sentences.length > 0 ? sentences : [whole]) {
        if (isTrusted(passage)) takeOut(passage);
        else kept.push(passage);
      }
  }
  return kept.join("\n");
}
