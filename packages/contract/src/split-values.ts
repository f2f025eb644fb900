import { MAX_RECORD_LENGTH, parseRecord, type RecordResult, type Splitter, tooLongProblem } from "./parse-record.ts";

const [NEWLINE, QUOTE, COMMA, BACKSLASH] = [10, 34, 44, 92];
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [91, 93, 123, 125];

/** The last token between records. `top` is outside any array, and `stopped` follows a mistake that ends reading. */
type LastToken = "top" | "open" | "item" | "comma" | "closed" | "stopped";

/** Splits one JSON array, or objects that span lines. Only the current record is kept in memory. */
export class ValueSplitter implements Splitter {
  #lastToken: LastToken = "top";
  #line = 1;
  #record: { line: number; text: string } | undefined;
  #depth = 0;
  #inString = false;
  #escaped = false;

  push(text: string, last: boolean): RecordResult[] {
    const entries: RecordResult[] = [];
    let at = 0;
    while (at < text.length && this.#lastToken !== "stopped") {
      if (this.#record) at = this.#continueRecord(this.#record, text, at, entries);
      else at += this.#readSeparator(text.charAt(at), entries);
    }
    if (!last || this.#lastToken === "stopped") return entries;
    if (this.#record) entries.push(parseRecord(this.#record.text, this.#record.line));
    if (this.#lastToken !== "top" && this.#lastToken !== "closed" && (!this.#record || entries.at(-1)?.ok)) {
      entries.push(this.#problem("the array has no closing ]. The file looks cut short."));
    }
    return entries;
  }

  #problem(message: string): RecordResult {
    return { ok: false, line: this.#line, message };
  }

  /** Returns how many characters it consumed: 0 if this one starts a record, and otherwise 1. */
  #readSeparator(character: string, entries: RecordResult[]): number {
    const previous = this.#lastToken;
    if (character === "\n") this.#line++;
    if (character === "\n" || character === " " || character === "\t") return 1;
    if (previous === "closed" || (previous === "top" && character !== "[" && character !== "{")) {
      entries.push(
        this.#problem("unexpected text after the end of the JSON. Keep the records in one array, or one a line."),
      );
      this.#lastToken = "stopped";
    } else if (previous === "top" && character === "[") {
      this.#lastToken = "open";
    } else if (character === "]") {
      if (previous === "comma") entries.push(this.#problem("not valid JSON. Remove the trailing comma before ]."));
      this.#lastToken = "closed";
    } else if (character === ",") {
      if (previous !== "item") entries.push(this.#problem("not valid JSON. Remove the extra comma."));
      this.#lastToken = "comma";
    } else {
      if (previous === "item") entries.push(this.#problem("not valid JSON. Add a comma before this record."));
      if (previous !== "top") this.#lastToken = "item";
      this.#record = { line: this.#line, text: "" };
      return 0;
    }
    return 1;
  }

  #continueRecord(record: { line: number; text: string }, text: string, from: number, entries: RecordResult[]): number {
    const end = this.#findEnd(text, from);
    record.text += text.slice(from, end);
    if (end !== undefined) {
      entries.push(parseRecord(record.text, record.line));
      this.#record = undefined;
    } else if (record.text.length > MAX_RECORD_LENGTH) {
      entries.push(tooLongProblem(record.line));
      this.#lastToken = "stopped";
    }
    return end ?? text.length;
  }

  /** Finds the end of the current record from its strings and brackets alone. JSON.parse checks the rest. */
  #findEnd(text: string, from: number): number | undefined {
    for (let at = from; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === NEWLINE) {
        this.#line++;
        // No JSON string spans lines, so a missing quote need not swallow the records after it.
        this.#inString = this.#escaped = false;
      } else if (this.#inString) {
        if (this.#escaped) this.#escaped = false;
        else if (code === BACKSLASH) this.#escaped = true;
        else if (code === QUOTE) this.#inString = false;
      } else if (code === QUOTE) this.#inString = true;
      else if (code === OPEN_OBJECT || code === OPEN_LIST) this.#depth++;
      else if (this.#depth === 0) {
        if (code === COMMA || code === CLOSE_LIST) return at;
      } else if (code === CLOSE_OBJECT || code === CLOSE_LIST) {
        this.#depth--;
        if (this.#depth === 0) return at + 1;
      }
    }
    return undefined;
  }
}
