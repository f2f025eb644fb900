// Limits on JSON input. JSON.parse needs some twenty times the size of a text that is all brackets, and the code after
// it walks values by recursion.

/** The nesting limit of a record. It leaves room for a recording around the deepest value that an agent may send. */
export const MAX_DEPTH = 256;
const MAX_VALUES = 2_000_000;

export const TOO_DEEP = `is nested over ${MAX_DEPTH} levels deep. Flatten it, or look for missing brackets.`;

/** Finds where the string that opens at `start` closes, or else returns the end of the text. */
export function stringEnd(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let before = at - 1;
    while (text[before] === "\\") before--;
    if ((at - before) % 2 === 1) return at;
  }
  return text.length;
}

function countUpTo(max: number, text: string, mark: string): number {
  let count = 0;
  for (let at = text.indexOf(mark); at !== -1 && count <= max; at = text.indexOf(mark, at + 1)) count++;
  return count;
}

/** Names the limit that a text exceeds, if any. A short text, or one with few brackets, is not scanned. */
export function exceededLimit(text: string, maxDepth: number): "depth" | "values" | undefined {
  if (text.length <= maxDepth) return undefined;
  if (text.length <= MAX_VALUES && countUpTo(maxDepth, text, "[") + countUpTo(maxDepth, text, "{") <= maxDepth)
    return undefined;
  for (let at = 0, depth = 0, values = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') at = stringEnd(text, at);
    else if (character === "]" || character === "}") depth--;
    else if (character === "," || character === "[" || character === "{") {
      if (character !== ",") depth++;
      values++;
      if (depth > maxDepth) return "depth";
      if (values > MAX_VALUES) return "values";
    }
  }
  return undefined;
}
