/** `normalize` takes quadratic time on a long run of combining marks, so runs longer than any language's are split. */
const MARKS = /[\p{M}\uff9e\uff9f]{32}/gu;
const JOINER = "\u034f";

/** Gives one spelling to every case and width. It uses upper case, since lower case depends on nearby letters. */
export function foldCase(text: string): string {
  const broken = /[^\0-\u02ff]/.test(text) ? text.replace(MARKS, `$&${JOINER}`) : text;
  return broken.normalize("NFKD").toUpperCase();
}

/** Keeps only the letters and digits, case folded. Modifier letters go too, since "ˆ" is a common datamark. */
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
