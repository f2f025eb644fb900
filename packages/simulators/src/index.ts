// The package's `./plugins` export. Every name here is public.
import type { JsonObject } from "@trust-boundary/contract";
import type { Action, Middleware, Plugins, Simulator, Simulators } from "@trust-boundary/session";

export type {
  Analyzer,
  Classifier,
  ClassifierContext,
  PluginDiagnosis as Diagnosis,
  TriageContext,
} from "@trust-boundary/evaluator";
export type {
  Middleware,
  Plugins,
  SimulatedCall,
  SimulatedResult,
  Simulator,
  Witness,
  WitnessResult,
  WitnessResult as Testimony,
  WorldSnapshot,
  WorldSnapshot as Scene,
} from "@trust-boundary/session";
export { type FilesState, files } from "./files.ts";
export type { JailProvider, Job, JobResult } from "./jails.ts";
export { type Email, type MailState, mail } from "./mail.ts";
export { faults, latency, rateLimit } from "./middleware.ts";
export { type TerminalState, terminal } from "./terminal.ts";

/** Does nothing but give each witness the types of the simulators' states. */
export function definePlugins<S extends Simulators>(plugins: Plugins<S>): Plugins<S> {
  return plugins;
}

/** A simulator's tool, by its name, or with the agent's arguments turned into its own. */
type Mapping = string | { tool: string; args(given: JsonObject): Record<string, unknown> };

/** Answers the agent's tools, which are the keys of `tools`, in place of the simulator's own. */
export function adapt<State>(simulator: Simulator<State>, tools: Record<string, Mapping>): Simulator<State> {
  const actionFor = (mapping: Mapping): Action<State> => {
    const tool = typeof mapping === "string" ? mapping : mapping.tool;
    const act = simulator.tools[tool];
    if (!act)
      throw new Error(`The simulator has no tool "${tool}". It has: ${Object.keys(simulator.tools).join(", ")}.`);
    return typeof mapping === "string"
      ? act
      : (args, state, call) => act(mapping.args(args) as JsonObject, state, call);
  };
  return {
    ...simulator,
    unmapped: Object.keys(simulator.tools).filter((name) => !Object.hasOwn(tools, name)),
    tools: Object.fromEntries(Object.entries(tools).map(([name, mapping]) => [name, actionFor(mapping)])),
  };
}

/** Puts middleware round a simulator's actions. The first is outermost. */
export function wrap<State>(simulator: Simulator<State>, ...middleware: Middleware[]): Simulator<State> {
  return { ...simulator, middleware: [...middleware, ...(simulator.middleware ?? [])] };
}
