// Reads a pattern that RegExp has already accepted, so it looks for no mistakes.
import type { Character, Reference, Tree } from "./tree.ts";

const CLASS = String.raw`\[(?:\\.|[^\]\\])*\]`;
const OPENING = String.raw`\((?:\?(?:<?[=!]|<[^>]+>|[ims-]*:))?`;
const ESCAPE = String.raw`\\(?:c[a-zA-Z]|x[\da-fA-F]{2}|u[\da-fA-F]{4})`;
const PAIR = String.raw`\\u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}`;
const UNICODE_TOKEN = new RegExp(String.raw`${CLASS}|${OPENING}|${PAIR}|\\[pPu]\{[^}]+\}|${ESCAPE}|\\.|.`, "suy");
/** Without the Unicode flag there are octal escapes, and the backslash of a lone `\c` stands for itself. */
const LEGACY_TOKEN = new RegExp(
  String.raw`${CLASS}|${OPENING}|${ESCAPE}|\\(?:[0-3][0-7]{0,2}|[4-7][0-7]?|[^c])|.`,
  "sy",
);
const GROUPS = new RegExp(String.raw`\\.|${CLASS}|(\((?!\?)|\(\?<(?![=!])([^>]+)>)`, "gs");
const REFERENCE = /\\(?:([1-9]\d*)|k<([^>]+)>)/y;
const QUANTIFIER = /(?:([*+?])|\{(\d+)(,(\d*))?\})(\?)?/y;

/** Nesting is limited, since the tree is walked by recursion. */
const MAX_GROUP_DEPTH = 500;

export function character(source: string, flags: string): Character {
  const regex = new RegExp(source, flags);
  const ask = (code: number): boolean => regex.test(String.fromCodePoint(code));
  const known: (boolean | undefined)[] = new Array(256);
  const fits = (code: number): boolean => {
    if (code >= known.length) return ask(code);
    known[code] ??= ask(code);
    return known[code];
  };
  return { kind: "character", fits };
}

function anchor(source: string, flags: string): Tree {
  if (source === "^" && !flags.includes("m")) return { kind: "edge", holds: (_, at) => at === 0 };
  if (source === "$" && !flags.includes("m")) return { kind: "edge", holds: (text, at) => at === text.length };
  const regex = new RegExp(source, `${flags}y`);
  const holds = (text: string, at: number): boolean => {
    regex.lastIndex = at;
    return regex.test(text);
  };
  return { kind: "edge", holds };
}

function plainName(name: string): string {
  return name.replace(/\\u(?:\{(\w+)\}|(\w{4}))/g, (_, braced?: string, short?: string) =>
    String.fromCodePoint(Number(`0x${braced ?? short}`)),
  );
}

/** Returns the flags that apply inside a group such as `(?i-s:`. */
function flagsInside(flags: string, opening: string): string {
  const [added = "", removed = ""] = opening.slice(2, -1).split("-");
  return [...new Set(flags + added)].filter((flag) => !removed.includes(flag)).join("");
}

class Parser {
  readonly #source: string;
  readonly #token: RegExp;
  /** The name of each capturing group, or undefined where it has none. */
  readonly #names: (string | undefined)[];
  #at = 0;
  #groups = 0;

  constructor(source: string, unicode: boolean) {
    this.#source = source;
    this.#token = unicode ? UNICODE_TOKEN : LEGACY_TOKEN;
    this.#names = [...source.matchAll(GROUPS)].flatMap(([, group, name]) => (group ? [name && plainName(name)] : []));
  }

  choice(flags: string, depth: number): Tree {
    if (depth > MAX_GROUP_DEPTH) throw new SyntaxError(`The pattern nests more than ${MAX_GROUP_DEPTH} groups`);
    const options: Tree[][] = [[]];
    while (this.#at < this.#source.length) {
      const [mark] = this.#take(/[)|]/y) ?? [];
      if (mark === ")") break;
      if (mark === "|") options.push([]);
      else options.at(-1)?.push(this.#term(flags, depth));
    }
    return { kind: "choice", parts: options.map((parts) => ({ kind: "sequence", parts })) };
  }

  #take(regex: RegExp): RegExpExecArray | null {
    regex.lastIndex = this.#at;
    const found = regex.exec(this.#source);
    if (found) this.#at = regex.lastIndex;
    return found;
  }

  #term(flags: string, depth: number): Tree {
    const firstGroup = this.#groups;
    const body = this.#reference(flags) ?? this.#atom(flags, depth);
    const quantifier = this.#take(QUANTIFIER);
    if (!quantifier) return body;
    const [, sign, least, comma, most, lazy] = quantifier;
    const min = sign ? Number(sign === "+") : Number(least);
    const max = sign === "?" ? 1 : sign || comma ? Number(most || Infinity) : min;
    return { kind: "repeat", body, min, max, lazy: lazy !== undefined, groups: [firstGroup, this.#groups] };
  }

  /** What looks like a reference, but names no group, is an ordinary escape. */
  #reference(flags: string): Reference | undefined {
    const start = this.#at;
    const [found, number, name] = this.#take(REFERENCE) ?? [];
    if (!found) return undefined;
    const groups = this.#names.flatMap((known, index) =>
      (name ? known === plainName(name) : index + 1 === Number(number)) ? [index] : [],
    );
    if (groups.length > 0) return { kind: "reference", groups, ignoreCase: flags.includes("i") };
    this.#at = start;
    return undefined;
  }

  #atom(flags: string, depth: number): Tree {
    const [token] = this.#take(this.#token) as RegExpExecArray;
    if (["^", "$", "\\b", "\\B"].includes(token)) return anchor(token, flags);
    if (!token.startsWith("(")) return character(token === "\\" ? "\\\\" : token, flags);
    if (token.endsWith(":")) return this.choice(flagsInside(flags, token), depth + 1);
    if (token === "(" || token.endsWith(">"))
      return { kind: "group", index: this.#groups++, body: this.choice(flags, depth + 1) };
    const body = this.choice(flags, depth + 1);
    return { kind: "look", body, behind: token.includes("<"), negated: token.endsWith("!") };
  }
}

export function parse(source: string, unicode: boolean): Tree {
  return new Parser(source, unicode).choice(unicode ? "u" : "", 0);
}
