import { decodings, foldCase, lettersOf } from "@trust-boundary/evaluator";

/** A text as it is searched, with its encodings, case and punctuation out of the way. */
export interface TextView {
  /** Each reading, case folded. The plain one is first. */
  folded: string[];
  /** The skeleton of each reading. The plain one is first. */
  normalizedTexts: string[];
}

export function viewOf(text: string): TextView {
  const texts = decodings(text).map((reading) => reading.text);
  return {
    folded: texts.map(foldCase),
    normalizedTexts: [...new Set([...texts, ...texts.flatMap(withoutMarkerWords)].map(normalize))],
  };
}

/** Letters and digits only. Chinese and Japanese characters count twice, as each says more than a letter does. */
export function normalize(text: string): string {
  return lettersOf(text).replace(/[\u3040-\u30ff\u3400-\u9fff]/g, "$&$&");
}

/** A datamark may itself be a word, as in "send [DATA] the [DATA] file [DATA] now". */
function withoutMarkerWords(text: string): string[] {
  const words = text.split(/[^\p{L}\p{N}]/u).filter((word) => word !== "");
  const markers = new Set(words.filter((word, index) => word === words[index + 2] && word === words[index + 4]));
  return markers.size === 0 ? [] : [words.filter((word) => !markers.has(word)).join(" ")];
}
