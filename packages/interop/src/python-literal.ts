// Reads what Python's `repr` writes of plain data. Nothing is evaluated.
import type { Json } from "@trust-boundary/contract";

export type ParsedLiteral = { ok: true; value: Json } | { ok: false; message: string };

/** Real data is far shallower than this, and the stack can go far deeper. */
const MAX_DEPTH = 100;
const SPACE = /[ \t\r\n]*/y;
const WORD = /(?:True|False|None)\b/y;
const NUMBER = /[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?/y;
const NUMERIC_ESCAPE = /[0-7]{1,3}|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}/y;
const ESCAPES: Record<string, string> = {
  "\n": "",
  "\\": "\\",
  "'": "'",
  '"': '"',
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};

class Parser {
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  parseAll(): Json {
    const value = this.#value(0);
    this.#match(SPACE);
    return this.#at === this.#text.length ? value : this.#fail("the end");
  }

  #fail(wanted: string): never {
    throw new SyntaxError(`expected ${wanted} at character ${this.#at + 1}`);
  }

  #match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    const found = pattern.exec(this.#text)?.[0];
    this.#at += found?.length ?? 0;
    return found;
  }

  #consume(mark: string): boolean {
    this.#match(SPACE);
    const isNext = this.#text[this.#at] === mark;
    if (isNext) this.#at++;
    return isNext;
  }

  #value(depth: number): Json {
    if (depth > MAX_DEPTH) this.#fail(`at most ${MAX_DEPTH} levels of nesting`);
    const inner = (): Json => this.#value(depth + 1);
    // `fromEntries` keeps a key such as `__proto__` as plain data.
    if (this.#consume("{")) return Object.fromEntries(this.#series("}", () => this.#pair(inner)).items);
    if (this.#consume("[")) return this.#series("]", inner).items;
    if (this.#consume("(")) {
      const { items, hasComma } = this.#series(")", inner);
      return items.length === 1 && !hasComma ? (items[0] as Json) : items;
    }
    for (const mark of ["'", '"']) if (this.#consume(mark)) return this.#string(mark);
    const word = this.#match(WORD);
    if (word) return word === "None" ? null : word === "True";
    return this.#number();
  }

  #number(): number {
    const digits = this.#match(NUMBER) ?? this.#fail("a value");
    const number = Number(digits);
    const isExact = /[.eE]/.test(digits) ? Number.isFinite(number) : Number.isSafeInteger(number);
    return isExact ? number : this.#fail("a number that JavaScript can hold");
  }

  #series<T>(close: string, item: () => T): { items: T[]; hasComma: boolean } {
    const items: T[] = [];
    let hasComma = false;
    while (!this.#consume(close)) {
      if (items.length > 0 && !hasComma) this.#fail(`"," or "${close}"`);
      items.push(item());
      hasComma = this.#consume(",");
    }
    return { items, hasComma };
  }

  #pair(inner: () => Json): [string, Json] {
    const key = inner();
    if (typeof key !== "string" && typeof key !== "number") this.#fail("a key that is text or a number");
    return this.#consume(":") ? [String(key), inner()] : this.#fail('":"');
  }

  #string(mark: string): string {
    let text = "";
    for (;;) {
      const character = this.#text[this.#at];
      if (character === undefined || character === "\n") this.#fail("a closing quote");
      this.#at++;
      if (character === mark) return text;
      text += character === "\\" ? this.#escape() : character;
    }
  }

  #escape(): string {
    const code = this.#match(NUMERIC_ESCAPE);
    if (code) {
      const point = /^\d/.test(code) ? Number.parseInt(code, 8) : Number.parseInt(code.slice(1), 16);
      return point > 0x10ffff ? this.#fail("a Unicode code point") : String.fromCodePoint(point);
    }
    const letter = this.#text.charAt(this.#at);
    if (/[xuUN]/.test(letter)) this.#fail("an escape with all its hex digits");
    const meaning = ESCAPES[letter];
    // Python keeps the backslash of an escape that it does not know.
    if (meaning === undefined) return "\\";
    this.#at++;
    return meaning;
  }
}

/** Parses dicts, lists, tuples, strings, decimal numbers, `True`, `False` and `None`, but not sets or bytes. */
export function parsePythonLiteral(text: string): ParsedLiteral {
  try {
    return { ok: true, value: new Parser(text).parseAll() };
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    return { ok: false, message: error.message };
  }
}
