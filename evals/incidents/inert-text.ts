/** Makes Markdown show a text as it is, with no link, image or HTML. A word that a client might link by itself is dropped. */
export function inertText(text: string): string {
  return text.replace(/\S+/g, (word) =>
    /\w:\S|[/\\]{2}|[a-z\d]\.[a-z]{2}/i.test(word) ? "(address removed)" : word.replace(/[<[\\&]/g, "\\$&"),
  );
}
