import { askEngine, type CallOptions, type Engine } from "./engine.ts";
import { removeInOrder } from "./leftovers.ts";

/** The containers of one start of an agent. */
export class OwnedContainers {
  readonly #engine: Engine;
  readonly #ids: string[] = [];
  readonly #steps: (() => void)[] = [];

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** It cannot be aborted, since a daemon would go on to make a container whose id nobody has. */
  async create(name: string, args: string[], env?: CallOptions["env"]): Promise<string> {
    const printed = await askEngine(this.#engine, `create ${name}`, args, { env });
    const id = printed.slice(printed.lastIndexOf("\n") + 1);
    this.#ids.push(id);
    return id;
  }

  beforeRemoval(step: () => void): void {
    this.#steps.push(step);
  }

  remove(): Promise<void> {
    for (const step of this.#steps.splice(0)) step();
    return removeInOrder(this.#engine, this.#ids.toReversed());
  }
}
