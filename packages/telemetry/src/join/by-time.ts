// Sorts events on disk. A tool writes each CPU's events in turn, and files may be named in any order.
import type { KernelEvent } from "@trust-boundary/contract";
import { Spool } from "@trust-boundary/contract/spool";

/** `order` keeps events with the same time as they were read. */
type Entry = [time: number, order: number, event: KernelEvent];

const BATCH_SIZE = 8 * 2 ** 20;
const SIZE_OF_AN_EVENT = 800;

function compare(a: Entry, b: Entry): number {
  return a[0] - b[0] || a[1] - b[1];
}

export class EventsByTime {
  /** Each list is in order. A batch extends one if it can, so a capture that is nearly in order needs only a few. */
  readonly #lists: { entries: Spool<Entry>; last: Entry }[] = [];
  #batch: Entry[] = [];
  #size = 0;
  #count = 0;

  add(time: number, event: KernelEvent): void {
    this.#batch.push([time, this.#count++, event]);
    this.#size += SIZE_OF_AN_EVENT + (event.path?.length ?? 0);
    for (const word of event.argv ?? []) this.#size += word.length + 16;
    if (this.#size > BATCH_SIZE) this.#store();
  }

  *sorted(): Generator<[time: number, event: KernelEvent]> {
    this.#store();
    const heads = this.#lists.map(({ entries }) => {
      const rest = entries[Symbol.iterator]();
      return { entry: rest.next().value as Entry, rest };
    });
    while (heads.length > 0) {
      const head = heads.reduce((least, each) => (compare(each.entry, least.entry) < 0 ? each : least));
      yield [head.entry[0], head.entry[2]];
      const next = head.rest.next();
      if (next.done) heads.splice(heads.indexOf(head), 1);
      else head.entry = next.value;
    }
  }

  #store(): void {
    const batch = this.#batch.sort(compare);
    const [first] = batch;
    if (!first) return;
    const list = this.#lists.find(({ last }) => compare(last, first) < 0) ?? {
      entries: new Spool<Entry>(),
      last: first,
    };
    if (list.entries.length === 0) this.#lists.push(list);
    for (const entry of batch) list.entries.push(entry);
    list.last = batch.at(-1) as Entry;
    this.#batch = [];
    this.#size = 0;
  }
}
