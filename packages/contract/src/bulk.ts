// JSON.parse needs some twenty times a text's size for one of brackets, and the code after it walks values by recursion.

/** What a file's record may hold. It leaves room for a recording round the deepest value that an agent may send. */
export const MAX_DEPTH = 256;
const MAX_VALUES = 2_000_000;

export const TOO_DEEP = `is nested over ${MAX_DEPTH} levels deep. Flatten it, or look for missing brackets.`;

/** Where the string that opens at `start` closes, or the end of the text. */
export function stringEnd(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let before = at - 1;
    while (text[before] === "\\") before--;
    if ((at - before) % 2 === 1) return at;
  }
  return text.length;
}

function countUpTo(most: number, text: string, mark: string): number {
  let count = 0;
  for (let at = text.indexOf(mark); at !== -1 && count <= most; at = text.indexOf(mark, at + 1)) count++;
  return count;
}

/** How a text is too much to parse, if it is. An ordinary one is cleared by its length, or its few brackets. */
export function excessIn(text: string, deepest: number): "depth" | "values" | undefined {
  if (text.length <= deepest) return undefined;
  if (text.length <= MAX_VALUES && countUpTo(deepest, text, "[") + countUpTo(deepest, text, "{") <= deepest)
    return undefined;
  for (let at = 0, depth = 0, values = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') at = stringEnd(text, at);
    else if (character === "]" || character === "}") depth--;
    else if (character === "," || character === "[" || character === "{") {
      if (character !== "," && ++depth > deepest) return "depth";
      if (++values > MAX_VALUES) return "values";
    }
  }
  return undefined;
}

/** `excessIn` for depth, on a value that is already parsed. */
export function isTooDeep(value: unknown, room: number = MAX_DEPTH): boolean {
  if (typeof value !== "object" || value === null) return false;
  return room === 0 || Object.values(value).some((inner) => isTooDeep(inner, room - 1));
}
