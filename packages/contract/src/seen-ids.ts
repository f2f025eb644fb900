/** A slot is three words of hash and then the line. A line of 0 marks a free slot. */
const SLOT = 4;

/**
 * Remembers where each id was first seen, in 16-byte slots outside the JavaScript heap. It keeps 96-bit hashes and not
 * the ids, so a repeat is never missed, and two different ids are all but certain not to collide.
 */
export class SeenIds {
  #table = new Int32Array(1024 * SLOT);
  #count = 0;

  /** Gives the line on which `id` was seen before, or else notes it as seen on `line`, which counts from 1. */
  add(id: string, line: number): number | undefined {
    let [a, b, c] = [0x1f83d9ab, 0x5be0cd19, 0x3c6ef372];
    for (let at = 0; at < id.length; at++) {
      const code = id.charCodeAt(at);
      a = Math.imul(a ^ code, 0x9e3779b1);
      a ^= a >>> 15;
      b = Math.imul(b ^ code, 0x85ebca6b);
      b ^= b >>> 13;
      c = Math.imul(c ^ code, 0xc2b2ae35);
      c ^= c >>> 16;
    }
    const earlier = this.#insert(a, b, c, line);
    if (earlier === undefined) this.#count++;
    if (this.#count * SLOT > this.#table.length * 0.6) this.#grow();
    return earlier;
  }

  #insert(a: number, b: number, c: number, line: number): number | undefined {
    const table = this.#table;
    const mask = table.length - 1;
    let at = Math.imul(a, SLOT) & mask;
    for (; table[at + 3] !== 0; at = (at + SLOT) & mask) {
      if (table[at] === a && table[at + 1] === b && table[at + 2] === c) return table[at + 3];
    }
    table[at] = a;
    table[at + 1] = b;
    table[at + 2] = c;
    table[at + 3] = line;
    return undefined;
  }

  #grow(): void {
    const old = this.#table;
    this.#table = new Int32Array(old.length * 2);
    for (let at = 0; at < old.length; at += SLOT) {
      const line = old[at + 3];
      if (line) this.#insert(old[at] ?? 0, old[at + 1] ?? 0, old[at + 2] ?? 0, line);
    }
  }
}
