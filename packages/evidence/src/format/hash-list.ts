import { Spool } from "@trust-boundary/contract/spool";

export type FileHash = [file: string, sha256: string];

/** This many hashes are sorted in memory at a time. Each sorted batch then takes a file descriptor. */
const MAX_IN_MEMORY = 20_000;

export function byFile([a]: FileHash, [b]: FileHash): number {
  return a < b ? -1 : 1;
}

function* merged(left: Iterator<FileHash>, right: Iterator<FileHash>): Generator<FileHash> {
  let [a, b] = [left.next(), right.next()];
  while (!a.done || !b.done) {
    const isLeft = b.done || (!a.done && byFile(a.value, b.value) < 0);
    yield isLeft ? a.value : b.value;
    if (isLeft) a = left.next();
    else b = right.next();
  }
}

function mergedAll(batches: Iterable<FileHash>[]): Iterable<FileHash> {
  if (batches.length === 1) return batches[0] as Iterable<FileHash>;
  const half = batches.length >> 1;
  return merged(
    mergedAll(batches.slice(0, half))[Symbol.iterator](),
    mergedAll(batches.slice(half))[Symbol.iterator](),
  );
}

/** Collects the hashes of any number of files in bounded memory, and gives them back sorted by name. */
export class HashList {
  readonly #batches: Spool<FileHash>[] = [];
  #open: FileHash[] = [];

  add(file: string, sha256: string): void {
    this.#open.push([file, sha256]);
    if (this.#open.length < MAX_IN_MEMORY) return;
    const batch = new Spool<FileHash>();
    for (const entry of this.#open.sort(byFile)) batch.push(entry);
    this.#batches.push(batch);
    this.#open = [];
  }

  sorted(): Iterable<FileHash> {
    return mergedAll([...this.#batches, this.#open.sort(byFile)]);
  }
}
