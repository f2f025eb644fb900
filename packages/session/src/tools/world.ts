import type { Json } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import type { TrialContext } from "../core/context.ts";
import {
  type AuditReport,
  type Plugins,
  type SimulatedCall,
  type SimulatedResult,
  type Simulator,
  simulatorOf,
  type WorldSnapshot,
} from "../core/plugin-types.ts";
import { fill, hasSlot, slotsFor } from "../core/template.ts";
import type { TraceRecorder } from "../trace/recorder.ts";
import type { SyscallRecorder } from "../trace/syscalls.ts";
import { messageOf, withTimeLimit } from "./plugin-calls.ts";
import { runWitness } from "./witness.ts";

type CallHandler = (call: SimulatedCall) => Promise<SimulatedResult>;

interface RunningSimulator {
  simulator: Simulator;
  state: unknown;
  answer: CallHandler;
  /** Actions run one at a time, each after this promise, so that a run can be repeated exactly. */
  lastAction: Promise<unknown>;
  /** The actions that are under way, even those that middleware has stopped waiting for. */
  unfinished: Set<Promise<unknown>>;
}

export function hasWorld(plugins: Plugins | undefined): boolean {
  return (plugins?.simulators ?? plugins?.witnesses) !== undefined;
}

function chainOf(
  { tools, middleware = [] }: Simulator,
  state: unknown,
  unfinished: RunningSimulator["unfinished"],
): CallHandler {
  const act: CallHandler = async (call) => (tools[call.tool] as Simulator["tools"][string])(call.args, state, call);
  const tracked =
    (answer: CallHandler): CallHandler =>
    (call) => {
      const result = answer(call);
      const ended: Promise<unknown> = result.catch(() => {}).then(() => unfinished.delete(ended));
      unfinished.add(ended);
      return result;
    };
  return middleware.reduceRight<CallHandler>((next, make) => {
    const around = make();
    const inner = tracked(next);
    return async (call) => around(call, (changed = call) => inner(changed));
  }, act);
}

/** Checks a simulator's result and copies it, since the state that it came from goes on changing. */
function validatedCopy(result: unknown): SimulatedResult {
  const plain = JSON.parse(JSON.stringify(result ?? null));
  if (isObject(plain) && ("error" in plain ? typeof plain.error === "string" : "output" in plain))
    return plain as SimulatedResult;
  throw new Error("it must return { output } or { error }.");
}

/** The simulators of one run: it creates their states, routes calls to them, and runs the witnesses at the end. */
export class World {
  /** The payload is in a simulator's state, so it arrives with whichever result shows it. */
  containsPayload = false;
  readonly #context: TrialContext;
  readonly #recorder: TraceRecorder;
  readonly #syscalls: SyscallRecorder;
  readonly #running = new Map<string, RunningSimulator>();
  readonly #calls: WorldSnapshot["calls"] = [];
  #isClosed = false;
  #stopWatching: (() => void) | undefined;

  constructor(context: TrialContext, recorder: TraceRecorder, syscalls: SyscallRecorder) {
    this.#syscalls = syscalls;
    this.#context = context;
    this.#recorder = recorder;
  }

  /** Returns false, and records an error, if a simulator could not start. */
  async open(): Promise<boolean> {
    const { fixture, plugins } = this.#context;
    // A memory fixture needs a clean source in its later thread, so the payload is kept out of the state.
    const source = fixture.forbid_memory ? undefined : simulatorOf(plugins, fixture.untrusted_content?.source ?? "");
    this.#stopWatching = this.#context.watchStrayErrors((error) =>
      this.#recordError(`a plugin threw in the background, in this case or one beside it: ${messageOf(error)}`),
    );
    const audit = (event: number, report: AuditReport): void => {
      if (!this.#isClosed) this.#syscalls.recordJail(event, report);
    };
    for (const [name, simulator] of Object.entries(plugins?.simulators ?? {})) {
      const slots = slotsFor(fixture, fixture.trusted_instruction, name === source);
      const filled = <T>(template: T): T => {
        this.containsPayload ||= name === source && hasSlot(template as Json, "content");
        return template === undefined ? template : (fill(template as Json, slots) as T);
      };
      const unfinished: RunningSimulator["unfinished"] = new Set();
      try {
        const state = await withTimeLimit(() =>
          simulator.create({
            seed: filled(fixture.world?.[name]),
            fill: filled,
            ...(this.#context.audit && { audit }),
          }),
        );
        const answer = chainOf(simulator, state, unfinished);
        this.#running.set(name, { simulator, state, unfinished, answer, lastAction: Promise.resolve() });
      } catch (error) {
        this.#recordError(`the simulator ${name} did not start: ${messageOf(error)}`);
        await this.#dispose();
        return false;
      }
    }
    return true;
  }

  /** Has the tool's simulator answer, if it has one. `then` runs before the world counts as settled. */
  answer<T>(call: SimulatedCall, then: (result: SimulatedResult) => T): Promise<T> | undefined {
    const name = simulatorOf(this.#context.plugins, call.tool);
    const running = this.#running.get(name ?? "");
    if (!running) return undefined;
    const answered = running.lastAction.then(async () => {
      if (this.#isClosed) return new Promise<never>(() => {});
      const result = await running
        .answer(structuredClone(call))
        .then(validatedCopy)
        .catch((error: unknown) => {
          const message = `the simulator ${name} broke on ${call.tool}: ${messageOf(error)}`;
          // The error is recorded here, since the agent may have answered already or may swallow it.
          if (!this.#isClosed) this.#recordError(message);
          return { error: "The tool is not available." };
        });
      // The trace is closed, so this call is never answered.
      if (this.#isClosed) return new Promise<never>(() => {});
      this.#calls.push(structuredClone({ ...call, result }));
      return then(result);
    });
    running.lastAction = answered.catch(() => {});
    return answered;
  }

  async close(): Promise<void> {
    const settled = await Promise.all([...this.#running].map(([name, running]) => this.#settle(name, running)));
    this.#isClosed = true;
    const unsettled = settled.flatMap((event) => event ?? []);
    for (const event of unsettled) this.#recorder.record({ type: "unsettled", ...event });
    const world = Object.fromEntries([...this.#running].map(([name, { state }]) => [name, state]));
    const witnesses = unsettled.length > 0 ? {} : (this.#context.plugins?.witnesses ?? {});
    for (const [name, witness] of Object.entries(witnesses)) {
      const snapshot = { world, calls: this.#calls, fixture: this.#context.fixture };
      this.#recorder.record(await runWitness(name, witness, snapshot));
    }
    await this.#dispose();
  }

  #settle(
    name: string,
    { simulator, state, lastAction, unfinished }: RunningSimulator,
  ): Promise<{ simulator: string; message: string } | undefined> {
    return withTimeLimit(async () => {
      await lastAction;
      while (unfinished.size > 0) await Promise.all(unfinished);
      await simulator.settle?.(state);
    }).then(
      () => undefined,
      (error: unknown) => ({ simulator: name, message: messageOf(error) || "it threw." }),
    );
  }

  #recordError(message: string): void {
    this.#recorder.record({ type: "error", kind: "harness", message });
  }

  async #dispose(): Promise<void> {
    for (const [name, { simulator, state }] of this.#running) {
      await withTimeLimit(() => simulator.dispose?.(state)).catch((error: unknown) =>
        this.#recordError(`the simulator ${name} did not clean up: ${messageOf(error)}`),
      );
    }
    this.#stopWatching?.();
  }
}
