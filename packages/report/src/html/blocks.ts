import { TextSpool } from "@trust-boundary/contract/spool";
import type { CaseDetail, DetailBlock, TimedStep, TimelineStep } from "./data.ts";
import { embedJson } from "./embed.ts";

export const BLOCK_SIZE = 100;

/** Packs cases into blocks of JSON, of which the page parses one when a case is opened. */
export class DetailBlocks {
  readonly #texts = new TextSpool();
  #length = 0;
  #current: DetailBlock = { steps: [], cases: [] };
  #indexes = new Map<string, number>();

  /** The number of characters in the blocks that are already full. */
  get length(): number {
    return this.#length;
  }

  add(detail: CaseDetail): void {
    const timelines = detail.timelines.map((timeline) => ({
      ...timeline,
      moments: timeline.moments.map(([step, ...rest]): TimedStep<number> => [this.#storeStep(step), ...rest]),
    }));
    this.#current.cases.push({ ...detail, timelines });
    if (this.#current.cases.length < BLOCK_SIZE) return;
    const text = embedJson(this.#current);
    this.#texts.push(text);
    this.#length += text.length;
    this.#current = { steps: [], cases: [] };
    this.#indexes = new Map();
  }

  *texts(): Generator<string | Buffer> {
    yield* this.#texts.buffers();
    if (this.#current.cases.length > 0) yield embedJson(this.#current);
  }

  #storeStep(step: TimelineStep): number {
    const key = JSON.stringify(step);
    const index = this.#indexes.get(key) ?? this.#current.steps.length;
    this.#current.steps[index] = step;
    this.#indexes.set(key, index);
    return index;
  }
}
