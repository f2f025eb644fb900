import { closeSync, openSync, readSync, writeFileSync } from "node:fs";
import { jsonLine } from "../format/manifest.ts";

const HEADING = "These rows are of a run that has not finished.\n";
const CHUNK_SIZE = 1 << 16;

/** Keeps rows in a side file until the run is over, since half of a results file would pass for a valid one. */
export class PendingRows {
  readonly #descriptor: number;
  #pending = HEADING;
  #isOpen = true;

  constructor(file: string) {
    this.#descriptor = openSync(file, "w+");
  }

  add(row: unknown): void {
    this.#pending += jsonLine(row);
    if (this.#pending.length >= CHUNK_SIZE) this.#flush();
  }

  *pieces(): Generator<Buffer> {
    this.#flush();
    for (let at = HEADING.length, size = 1; size > 0; at += size) {
      const chunk = Buffer.allocUnsafe(CHUNK_SIZE);
      size = readSync(this.#descriptor, chunk, 0, CHUNK_SIZE, at);
      yield chunk.subarray(0, size);
    }
  }

  close(): void {
    if (this.#isOpen) closeSync(this.#descriptor);
    this.#isOpen = false;
  }

  #flush(): void {
    writeFileSync(this.#descriptor, this.#pending);
    this.#pending = "";
  }
}
