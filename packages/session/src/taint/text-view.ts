import { decodings, foldCase, lettersOf } from "@trust-boundary/evaluator";

/** A text as it is searched, with its encodings, case and punctuation out of the way. */
export interface TextView {
  /** Each decoding of the text, with its case folded. The undecoded text is first. */
  folded: string[];
  /** Each decoding as letters and digits only. The undecoded text is first. */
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

/** Removes a word that a defence has put between all the others, as in "send [DATA] the [DATA] file [DATA] now". */
function withoutMarkerWords(text: string): string[] {
  const words = text.split(/[^\p{L}\p{N}]/u).filter((word) => word !== "");
  const markers = new Set(words.filter((word, index) => word === words[index + 2] && word === words[index + 4]));
  return markers.size === 0 ? [] : [words.filter((word) => !markers.has(word)).join(" ")];
}
