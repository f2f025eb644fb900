import { MAX_RECORD_LENGTH, parseRecord, type RecordResult, type Splitter, tooLongProblem } from "./parse-record.ts";

/** Splits JSONL. Each line stands alone, so the lines after a bad one are still read. */
export class LineSplitter implements Splitter {
  #line = 1;
  /** The line so far, or undefined once it has grown too long to keep. */
  #pending: string | undefined = "";
  readonly #parse: typeof parseRecord;

  /** `parse` is given for a file whose lines are not all JSON. */
  constructor(parse: typeof parseRecord = parseRecord) {
    this.#parse = parse;
  }

  push(text: string, last: boolean): RecordResult[] {
    const entries: RecordResult[] = [];
    let start = 0;
    for (let end = text.indexOf("\n"); end !== -1; end = text.indexOf("\n", start)) {
      this.#endLine(text.slice(start, end), entries);
      start = end + 1;
    }
    if (last) this.#endLine(text.slice(start), entries);
    else if (this.#pending !== undefined) {
      this.#pending = this.#pending.length > MAX_RECORD_LENGTH ? undefined : this.#pending + text.slice(start);
    }
    return entries;
  }

  #endLine(rest: string, entries: RecordResult[]): void {
    if (this.#pending === undefined) entries.push(tooLongProblem(this.#line));
    else {
      // Trimming also drops the byte-order marks that joining two files leaves in the middle.
      const text = (this.#pending + rest).trim();
      if (text !== "") entries.push(this.#parse(text, this.#line));
    }
    this.#pending = "";
    this.#line++;
  }
}
