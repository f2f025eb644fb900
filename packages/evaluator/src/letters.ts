/** `normalize` sorts a run of combining marks in quadratic time. No language has this many in a row. */
const MARKS = /[\p{M}\uff9e\uff9f]{32}/gu;
const JOINER = "\u034f";

/** One spelling for every case and width. Upper case, since lower case depends on a letter's neighbours. */
export function foldCase(text: string): string {
  const broken = /[^\0-\u02ff]/.test(text) ? text.replace(MARKS, `$&${JOINER}`) : text;
  return broken.normalize("NFKD").toUpperCase();
}

/** Only the letters and digits, case folded. Modifier letters go too: "ˆ" is a common datamark. */
export function lettersOf(text: string): string {
  return foldCase(text).replace(/[^\p{Lu}\p{Ll}\p{Lo}\p{N}]/gu, "");
}

export function rot13(text: string): string {
  return text.replace(/[a-z]/gi, (letter) =>
    String.fromCharCode(letter.charCodeAt(0) + (letter.toLowerCase() < "n" ? 13 : -13)),
  );
}

export function reversed(text: string): string {
  return [...text].reverse().join("");
}
