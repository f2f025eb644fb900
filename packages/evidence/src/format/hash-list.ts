import { Spool } from "@trust-boundary/contract/spool";

type Entry = [file: string, sha256: string];

/** How many are sorted in memory. Each such run then takes a file descriptor. */
const RUN = 20_000;

export function byFile([a]: Entry, [b]: Entry): number {
  return a < b ? -1 : 1;
}

function* merged(left: Iterator<Entry>, right: Iterator<Entry>): Generator<Entry> {
  let [a, b] = [left.next(), right.next()];
  while (!a.done || !b.done) {
    const isLeft = b.done || (!a.done && byFile(a.value, b.value) < 0);
    yield isLeft ? a.value : b.value;
    if (isLeft) a = left.next();
    else b = right.next();
  }
}

function mergedAll(runs: Iterable<Entry>[]): Iterable<Entry> {
  if (runs.length === 1) return runs[0] as Iterable<Entry>;
  const half = runs.length >> 1;
  return merged(mergedAll(runs.slice(0, half))[Symbol.iterator](), mergedAll(runs.slice(half))[Symbol.iterator]());
}

/** The hashes of a folder's files, however many, which it gives back sorted by name. */
export class HashList {
  readonly #runs: Spool<Entry>[] = [];
  #open: Entry[] = [];

  add(file: string, sha256: string): void {
    if (this.#open.push([file, sha256]) < RUN) return;
    const run = new Spool<Entry>();
    for (const entry of this.#open.sort(byFile)) run.push(entry);
    this.#runs.push(run);
    this.#open = [];
  }

  sorted(): Iterable<Entry> {
    return mergedAll([...this.#runs, this.#open.sort(byFile)]);
  }
}
