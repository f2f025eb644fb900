import { type Entry, MAX_RECORD, parseEntry, type Splitter, tooLong } from "./entry.ts";

/** JSONL: each line stands alone, so a bad one costs only itself. */
export class LineSplitter implements Splitter {
  #line = 1;
  /** The line so far, or undefined once it has grown too long to keep. */
  #held: string | undefined = "";

  push(text: string, last: boolean): Entry[] {
    const entries: Entry[] = [];
    let start = 0;
    for (let end = text.indexOf("\n"); end !== -1; end = text.indexOf("\n", start)) {
      this.#endLine(text.slice(start, end), entries);
      start = end + 1;
    }
    if (last) this.#endLine(text.slice(start), entries);
    else if (this.#held !== undefined) {
      this.#held = this.#held.length > MAX_RECORD ? undefined : this.#held + text.slice(start);
    }
    return entries;
  }

  #endLine(rest: string, entries: Entry[]): void {
    if (this.#held === undefined) entries.push(tooLong(this.#line));
    else {
      // Trimming also drops the byte-order marks that joining two files leaves in the middle.
      const text = (this.#held + rest).trim();
      if (text !== "") entries.push(parseEntry(text, this.#line));
    }
    this.#held = "";
    this.#line++;
  }
}
