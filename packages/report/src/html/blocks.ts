import { TextSpool } from "@trust-boundary/contract/spool";
import type { Block, Detail, Moment, Step } from "./data.ts";
import { embedJson } from "./embed.ts";

export const BLOCK_SIZE = 100;

/** Packs cases into blocks of JSON, of which the page parses one when a case is opened. */
export class Blocks {
  readonly #texts = new TextSpool();
  #length = 0;
  #open: Block = { steps: [], cases: [] };
  #indexes = new Map<string, number>();

  /** The characters in the blocks that are full. */
  get length(): number {
    return this.#length;
  }

  add(detail: Detail): void {
    const timelines = detail.timelines.map((timeline) => ({
      ...timeline,
      moments: timeline.moments.map(([step, ...rest]): Moment<number> => [this.#indexOf(step), ...rest]),
    }));
    if (this.#open.cases.push({ ...detail, timelines }) < BLOCK_SIZE) return;
    const text = embedJson(this.#open);
    this.#texts.push(text);
    this.#length += text.length;
    this.#open = { steps: [], cases: [] };
    this.#indexes = new Map();
  }

  *texts(): Generator<string | Buffer> {
    yield* this.#texts.buffers();
    if (this.#open.cases.length > 0) yield embedJson(this.#open);
  }

  #indexOf(step: Step): number {
    const key = JSON.stringify(step);
    const index = this.#indexes.get(key) ?? this.#open.steps.push(step) - 1;
    this.#indexes.set(key, index);
    return index;
  }
}
