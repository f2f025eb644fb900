import { decodings, foldCase, lettersOf } from "@trust-boundary/evaluator";

/** A text as it is searched, with its encodings, case and punctuation out of the way. */
export class TextView {
  /** Each decoding as letters and digits only. The undecoded text is first. */
  readonly normalizedTexts: string[];
  /** The length of all the decodings together. */
  readonly decodedLength: number;
  readonly #text: string;
  #folded?: string[];

  constructor(text: string) {
    const texts = decodings(text).map((reading) => reading.text);
    this.#text = text;
    this.decodedLength = texts.reduce((sum, { length }) => sum + length, 0);
    this.normalizedTexts = [...new Set([...texts, ...texts.flatMap(withoutMarkerWords)].map(normalize))];
  }

  /** Each decoding with its case folded. It is made on demand, since only a text of very few letters is sought in it. */
  get folded(): string[] {
    this.#folded ??= decodings(this.#text).map((reading) => foldCase(reading.text));
    return this.#folded;
  }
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
