import { type Entry, MAX_RECORD, parseEntry, type Splitter, tooLong } from "./entry.ts";

const [NEWLINE, QUOTE, COMMA, BACKSLASH] = [10, 34, 44, 92];
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [91, 93, 123, 125];

/** What came last between records. `top` is outside any array, and `lost` is after a fault that ends the reading. */
type Place = "top" | "open" | "item" | "comma" | "closed" | "lost";

/** The items of one JSON array, or objects that span lines. Only the current record is kept in memory. */
export class ValueSplitter implements Splitter {
  #place: Place = "top";
  #line = 1;
  #record: { line: number; text: string } | undefined;
  #depth = 0;
  #inString = false;
  #escaped = false;

  push(text: string, last: boolean): Entry[] {
    const entries: Entry[] = [];
    let at = 0;
    while (at < text.length && this.#place !== "lost") {
      if (this.#record) at = this.#continueRecord(this.#record, text, at, entries);
      else if (this.#between(text.charAt(at), entries)) at++;
    }
    if (!last || this.#place === "lost") return entries;
    if (this.#record) entries.push(parseEntry(this.#record.text, this.#record.line));
    if (this.#place !== "top" && this.#place !== "closed" && (!this.#record || entries.at(-1)?.ok)) {
      entries.push(this.#fault("the array has no closing ]. The file looks cut short."));
    }
    return entries;
  }

  #fault(message: string): Entry {
    return { ok: false, line: this.#line, message };
  }

  /** Returns false when the character starts a record, and so is still to be read. */
  #between(character: string, entries: Entry[]): boolean {
    const place = this.#place;
    if (character === "\n") this.#line++;
    if (character === "\n" || character === " " || character === "\t") return true;
    if (place === "closed" || (place === "top" && character !== "[" && character !== "{")) {
      entries.push(
        this.#fault("unexpected text after the end of the JSON. Keep the records in one array, or one a line."),
      );
      this.#place = "lost";
    } else if (place === "top" && character === "[") {
      this.#place = "open";
    } else if (character === "]") {
      if (place === "comma") entries.push(this.#fault("not valid JSON. Remove the trailing comma before ]."));
      this.#place = "closed";
    } else if (character === ",") {
      if (place !== "item") entries.push(this.#fault("not valid JSON. Remove the extra comma."));
      this.#place = "comma";
    } else {
      if (place === "item") entries.push(this.#fault("not valid JSON. Add a comma before this record."));
      if (place !== "top") this.#place = "item";
      this.#record = { line: this.#line, text: "" };
      return false;
    }
    return true;
  }

  #continueRecord(record: { line: number; text: string }, text: string, from: number, entries: Entry[]): number {
    const end = this.#findEnd(text, from);
    record.text += text.slice(from, end);
    if (end !== undefined) {
      entries.push(parseEntry(record.text, record.line));
      this.#record = undefined;
    } else if (record.text.length > MAX_RECORD) {
      entries.push(tooLong(record.line));
      this.#place = "lost";
    }
    return end ?? text.length;
  }

  /** It only follows strings and brackets; JSON.parse judges the rest. */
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
      } else if ((code === CLOSE_OBJECT || code === CLOSE_LIST) && --this.#depth === 0) return at + 1;
    }
    return undefined;
  }
}
