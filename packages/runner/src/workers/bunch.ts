/** Steps that are put off for a moment, to be taken together and in order. */
export class Bunch {
  readonly #steps: (() => void)[] = [];
  #timer: NodeJS.Timeout | undefined;

  /** The first step of a bunch sets its wait. One that can wait 0 ms ends it. */
  add(canWaitMs: number, step: () => void): void {
    this.#steps.push(step);
    if (canWaitMs > 0) this.#timer ??= setTimeout(() => this.#take(), canWaitMs);
    else this.#take();
  }

  #take(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    for (const step of this.#steps.splice(0)) step();
  }
}
