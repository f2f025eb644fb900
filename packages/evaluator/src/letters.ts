/** One spelling for every case and width. Upper case, since lower case depends on a letter's neighbours. */
export function foldCase(text: string): string {
  return text.normalize("NFKD").toUpperCase();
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
