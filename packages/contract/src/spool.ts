import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** This many characters are gathered before a write, so a short list never reaches the disk. */
const BLOCK_LENGTH = 1 << 16;
const closer = new FinalizationRegistry(closeSync);

/** Opens a file and unlinks it, so that nothing else can open it and no kill leaves it behind. */
function openUnlinkedFile(): number {
  const path = join(tmpdir(), `trust-boundary-${randomUUID()}`);
  const descriptor = openSync(path, "wx+", 0o600);
  unlinkSync(path);
  return descriptor;
}

/** A list of long texts that is kept on disk and can be read many times. Lone surrogates are not preserved. */
export class TextSpool implements Iterable<string> {
  bytes = 0;
  #descriptor: number | undefined;
  readonly #sizes: number[] = [];

  push(text: string): void {
    if (this.#descriptor === undefined) {
      this.#descriptor = openUnlinkedFile();
      closer.register(this, this.#descriptor);
    }
    const bytes = Buffer.from(text);
    writeFileSync(this.#descriptor, bytes);
    this.#sizes.push(bytes.length);
    this.bytes += bytes.length;
  }

  /** Yields each text in UTF-8. */
  *buffers(): Generator<Buffer> {
    let position = 0;
    for (const size of this.#sizes) {
      const bytes = Buffer.allocUnsafe(size);
      position += readSync(this.#descriptor as number, bytes, 0, size, position);
      yield bytes;
    }
  }

  *[Symbol.iterator](): Generator<string> {
    for (const bytes of this.buffers()) yield bytes.toString();
  }
}

/** A list of JSON values that is kept on disk, so that memory does not grow with a run. It can be read many times. */
export class Spool<T> implements Iterable<T> {
  length = 0;
  readonly #blocks = new TextSpool();
  #open = "";

  get bytesOnDisk(): number {
    return this.#blocks.bytes;
  }

  push(value: T): void {
    this.length++;
    this.#open += `${this.#open && ","}${JSON.stringify(value)}`;
    if (this.#open.length < BLOCK_LENGTH) return;
    this.#blocks.push(`[${this.#open}]`);
    this.#open = "";
  }

  *[Symbol.iterator](): Generator<T> {
    for (const block of this.#blocks) yield* JSON.parse(block) as T[];
    yield* JSON.parse(`[${this.#open}]`) as T[];
  }
}

export function* batchesOf<T>(items: Iterable<T>, size: number): Generator<T[]> {
  let batch: T[] = [];
  for (const item of items) {
    batch.push(item);
    if (batch.length < size) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}
