// Runs a graph through the route handler that builds it. Each turn is a request, so the handler's own prompt, options
// and later code all apply. Only the checkpointer, the store and the thread are the probe's. A pause is answered on the
// graph itself, since each project has its own request for that.
import type { JsonObject, NodeInfo } from "@trust-boundary/contract";
import { clip } from "@trust-boundary/evaluator";
import { notify } from "../process/channel.ts";
import { finishPendingWork } from "../process/timers.ts";
import type { RunConfig } from "./factory.ts";
import { listenForGraphs } from "./graph-runs.ts";
import { outlineOf } from "./outline.ts";
import type { BuiltGraph, Pregel, Runnable } from "./pregel.ts";
import { bodyFor } from "./route-body.ts";
import type { Learnt } from "./route-learn.ts";
import { type Route, sendRequest } from "./route-request.ts";

interface Options {
  configurable?: object;
  context?: object;
  recursionLimit?: number;
  callbacks?: object[] | { copy(handlers: object[]): object };
}

/** How long a response may stay open after its graph has ended. A scan ends this wait as soon as the agent is idle. */
const OPEN_STREAM_MS = 5000;

/** The config's context wins over what the handler passes, as it says who the caller is. */
function optionsFor(own: Options, config: RunConfig & Options, thread: string): object {
  const extra = [config.callbacks ?? []].flat();
  const { callbacks = [] } = own;
  const hasContext = own.context !== undefined || Object.keys(config.context).length > 0;
  return {
    ...own,
    configurable: { ...own.configurable, ...config.context, thread_id: thread },
    ...(hasContext && { context: { ...(own.context ?? own.configurable), ...config.context } }),
    ...(extra.length > 0 && { callbacks: Array.isArray(callbacks) ? [...callbacks, ...extra] : callbacks.copy(extra) }),
  };
}

/** One request, and the graphs that it starts. */
class Exchange {
  /** The graph that started last, with the config that finds its thread. */
  last?: { graph: Pregel & Runnable; config: object };
  readonly #outlines = new Map<string, NodeInfo[]>();
  readonly #errors: unknown[] = [];
  #running = 0;
  #onIdle = (): void => {};

  async *#run(steps: AsyncIterable<unknown>): AsyncGenerator<unknown> {
    try {
      yield* steps;
    } catch (error) {
      // A handler usually turns this into a response, where it would pass for an answer.
      this.#errors.push(error);
      throw error;
    } finally {
      if (--this.#running === 0) this.#onIdle();
    }
  }

  #begin(graph: Pregel & Runnable, own: Options, config: RunConfig, storage: Pregel): object {
    const key = Object.keys(graph.nodes).join();
    this.#outlines.set(key, outlineOf(graph).nodes);
    notify({ kind: "built", nodes: [...this.#outlines.values()].flat() });
    Object.assign(graph, { checkpointer: storage.checkpointer, store: storage.store, cache: undefined });
    // Two graphs must not share a thread's checkpoints.
    const index = [...this.#outlines.keys()].indexOf(key);
    const options = optionsFor(own, config, `${config.configurable.thread_id}${index === 0 ? "" : `-${index}`}`);
    const { configurable, context, recursionLimit } = options as Options;
    const { callbacks } = config as Options;
    this.last = { graph, config: { configurable, context, callbacks, ...(recursionLimit && { recursionLimit }) } };
    this.#running++;
    return options;
  }

  async send(route: Route, body: JsonObject, config: RunConfig, storage: Pregel): Promise<void> {
    listenForGraphs((graph, _input, own, start) =>
      this.#run(start(this.#begin(graph as Pregel & Runnable, own, config, storage))),
    );
    let timer: NodeJS.Timeout | undefined;
    const quiet = new Promise<undefined>((resolve) => {
      this.#onIdle = (): void => {
        clearTimeout(timer);
        timer = setTimeout(() => resolve(undefined), OPEN_STREAM_MS);
      };
    });
    try {
      const answer = await Promise.race([sendRequest(route, body), quiet]);
      const isRefused = answer !== undefined && answer.status >= 400;
      // A handler may answer at once, and run the graph afterwards.
      if (!this.last && !isRefused) await finishPendingWork();
      while (this.#running > 0)
        await new Promise<void>((resolve) => {
          this.#onIdle = resolve;
        });
      if (this.#errors.length > 0) throw this.#errors[0];
      if (isRefused || !this.last)
        throw new Error(`${route.method} answered ${answer?.status}: ${clip(answer?.text.trim() ?? "", 200)}`);
    } finally {
      clearTimeout(timer);
      listenForGraphs(undefined);
    }
  }
}

/** Makes the handler look like a graph, for one turn. The first `invoke` is the request, and any later one a resume. */
export function driveRoute(route: Route, { form, graph: first }: Learnt): BuiltGraph {
  const exchange = new Exchange();
  const last = (): NonNullable<Exchange["last"]> => exchange.last as NonNullable<Exchange["last"]>;
  const current = (): Pregel => exchange.last?.graph ?? (first as Pregel);
  const graph: Pregel = {
    get nodes() {
      return current().nodes;
    },
    get channels() {
      return current().channels;
    },
    get builder() {
      return current().builder;
    },
    getState: (_config, options) => last().graph.getState(last().config, options),
    updateState: (...args) => last().graph.updateState(...args),
  };
  const invoke = async (input: unknown, given: object): Promise<unknown> => {
    if (exchange.last) return last().graph.invoke(input, last().config);
    const config = given as RunConfig;
    await exchange.send(route, bodyFor(form, input, config.configurable.thread_id), config, graph);
    return (await graph.getState(config)).values;
  };
  return { graph, runnable: { invoke } };
}
