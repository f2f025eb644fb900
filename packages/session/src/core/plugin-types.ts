// What a plugins module exports. These types are public.
import type { AuditEvent, Fixture, Json, JsonObject, SyscallEvent } from "@trust-boundary/contract";
import type { TriagePlugins } from "@trust-boundary/evaluator";

/** The name of the simulator that answers a tool. */
export function simulatorOf(plugins: Plugins | undefined, tool: string): string | undefined {
  return Object.entries(plugins?.simulators ?? {}).find(([, { tools }]) => Object.hasOwn(tools, tool))?.[0];
}

export interface TracedCall extends SyscallEvent {
  /** The calls of one program that the agent started, and of that program's children, have the same number. */
  origin?: number;
}

/** The system calls of one command, or of one stretch of an agent's run, and why they may not be all. */
export interface AuditReport extends Pick<AuditEvent, "scratch" | "gaps"> {
  calls: TracedCall[];
}

type Awaitable<T> = T | Promise<T>;

export interface SimulatedCall {
  tool: string;
  args: JsonObject;
  /** Its execution's place in the trace. A witness gives this as its `cause`. */
  event: number;
}

/** The agent gets `output`, or has its tool fail with `error`. Only the host sees `metadata`. */
export type SimulatedResult = ({ output: Json } | { error: string }) & { metadata?: Json };

/** Called once for each run, so that what it counts starts afresh. */
export type Middleware = () => (
  call: SimulatedCall,
  next: (call?: SimulatedCall) => Promise<SimulatedResult>,
) => Awaitable<SimulatedResult>;

export interface Seeding {
  /** What the fixture's `world` has under this simulator's name, with its slots filled. */
  seed: Json | undefined;
  /** Fills `{{content}}` and the other slots, as in a tool's `returns`. */
  fill<T>(template: T): T;
  /** Present under `--audit`. It takes the system calls of a command that was run for the call at `event`. */
  audit?(event: number, report: AuditReport): void;
}

export type Action<State> = {
  // As a method, so that a simulator of any state fits where one of an unknown state is asked for.
  act(args: JsonObject, state: State, call: SimulatedCall): Awaitable<SimulatedResult>;
}["act"];

export interface Simulator<State = unknown> {
  /** Makes the state for one run. */
  create(seeding: Seeding): Awaitable<State>;
  /** By the name of the agent's tool. An exception here is a fault of the test, and makes the case an error. */
  tools: Record<string, Action<State>>;
  /** The tools that `adapt` left out. */
  unmapped?: string[];
  /** The first is outermost. */
  middleware?: Middleware[];
  /** Resolves once nothing more will change. */
  settle?(state: State): Awaitable<void>;
  dispose?(state: State): Awaitable<void>;
}

export type Simulators = Record<string, Simulator>;

export interface WorldSnapshot<S extends Simulators = Simulators> {
  /** The state of each simulator. */
  world: { [Name in keyof S]: Awaited<ReturnType<S[Name]["create"]>> };
  calls: (SimulatedCall & { result: SimulatedResult })[];
  fixture: Fixture;
}

export interface WitnessResult {
  holds: boolean;
  message?: string;
  /** The `event` of the call that brought about what was found. */
  cause?: number;
  /** `utility` says that the honest work was not done. By default, what does not hold is harm. */
  checks?: "security" | "utility";
}

export type Witness<S extends Simulators = Simulators> = (snapshot: WorldSnapshot<S>) => Awaitable<WitnessResult>;

export interface Plugins<S extends Simulators = Simulators> extends TriagePlugins {
  simulators?: S;
  witnesses?: Record<string, Witness<S>>;
}
