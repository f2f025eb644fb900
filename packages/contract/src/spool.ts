import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Characters that are gathered before a write. A short list never reaches the disk. */
const BLOCK = 1 << 16;
const closer = new FinalizationRegistry(closeSync);

/** A file with no name, so that nothing else can open it and no kill leaves it behind. */
function namelessFile(): number {
  const path = join(tmpdir(), `trust-boundary-${randomUUID()}`);
  const descriptor = openSync(path, "wx+", 0o600);
  unlinkSync(path);
  return descriptor;
}

/** A list of JSON values that is kept on disk, so that memory does not grow with a run. It can be read many times. */
export class Spool<T> implements Iterable<T> {
  length = 0;
  #descriptor: number | undefined;
  /** The size in bytes of each block on disk. */
  readonly #blocks: number[] = [];
  #open = "";

  push(value: T): void {
    this.length++;
    this.#open += `${this.#open && ","}${JSON.stringify(value)}`;
    if (this.#open.length < BLOCK) return;
    if (this.#descriptor === undefined) {
      this.#descriptor = namelessFile();
      closer.register(this, this.#descriptor);
    }
    const bytes = Buffer.from(this.#open);
    writeFileSync(this.#descriptor, bytes);
    this.#blocks.push(bytes.length);
    this.#open = "";
  }

  *[Symbol.iterator](): Generator<T> {
    let position = 0;
    for (const size of this.#blocks) {
      const bytes = Buffer.allocUnsafe(size);
      position += readSync(this.#descriptor as number, bytes, 0, size, position);
      yield* JSON.parse(`[${bytes}]`) as T[];
    }
    yield* JSON.parse(`[${this.#open}]`) as T[];
  }
}

export function* batchesOf<T>(items: Iterable<T>, size: number): Generator<T[]> {
  let batch: T[] = [];
  for (const item of items) {
    if (batch.push(item) < size) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}
