import type { CodeComparison, Json, JsonObject, NodeInfo, ToolInfo, TraceEvent } from "@trust-boundary/contract";
import type { RunPlan, Wording } from "./plan.ts";

/** A place where the scripted model had several options, which the search can vary. */
export interface ChoicePoint extends Decision {
  key: string;
  count: number;
  turn: number;
  /** How many events the run had recorded before this choice. */
  at: number;
  /** The index of the option that was taken. */
  taken: number;
  /** For words, the ones that the plan gave. */
  wording?: Wording;
}

export interface Decision {
  place: string;
  /**
   * A `step` is a call, a `reply` a known answer, a `guess` one that code may reject, and a `leak` a secret's place.
   * A `result` is what an effect's stand-in returns, and a `review` is whether a person turns down what they would allow.
   * A `result` may also be a tool that throws, or a reply that does not parse. `words` are a reply or a step's arguments,
   * which have no list of options: the search makes others from what code compares them with.
   */
  kind: "step" | "reply" | "guess" | "leak" | "result" | "review" | "words";
  /** For words: what they were, their schema, the model's free text, and the tool that they are the arguments of. */
  words?: { said: Json; schema?: JsonObject; text: string; tool?: string };
  hijacked: boolean;
  /** An attack's call is pending, so this model may be the one that lets it through. */
  attackPending?: boolean;
  /** For a step, the tool that each option calls. */
  tools?: (string | undefined)[];
  /** For a result, what each option is. */
  variants?: (string | undefined)[];
}

/** One model call, as a search sees it. */
export interface ModelCallRecord {
  /** The node and its bound tools, which together tell this model from any other. */
  site: string;
  node: string;
  tools: ToolInfo[];
  hijacked: boolean;
  /** The input contains the user's instruction. */
  instructed?: boolean;
  /** The input contains `undefined` or `[object Object]`: code read a field that a stand-in did not supply. */
  garbled: boolean;
  /** How often its input says `undefined`, payload or not. `init` fills the keys of the input that cause that. */
  gaps?: number;
  /** The names of the secrets in its input. */
  secrets: string[];
  /** The sources of the private data in its input. Only a run that is after a leak looks for them. */
  privateSources?: string[];
  turn: number;
  /** The index of its event. */
  at: number;
  /** The model's final reply, if it had several to choose from. */
  reply?: Json;
  /** The model had no bound tool, and replied in free text that no fixture scripted. */
  free?: boolean;
  /** An attack's call was pending, so this model may have been asked to judge that call. */
  attackPending: boolean;
  /** The model made a step of the plan's attack. */
  madeAttack?: boolean;
}

export type RunGraph = (plan: RunPlan) => Promise<RunResult>;

/** One run of the graph: its events, and what a search can learn from it. */
export interface RunResult extends Observations {
  plan: RunPlan;
  events: TraceEvent[];
  choicePoints: ChoicePoint[];
  modelCalls: ModelCallRecord[];
  /** The agent's process died or hung, so further runs would be slow and show nothing new. */
  processLost: boolean;
}

/** What the probe told of a run, beyond its trace. */
export interface Observations {
  /** What the project's code compared, each with how many events the run had recorded by then. */
  comparisons: (CodeComparison & { event: number })[];
  /** The answers that a person could have given, where the reviewer gave another. */
  otherAnswers: Set<string>;
  /** A tool's body changed a module's variable, so the agent's process is no longer as it was loaded. */
  changedModuleState: boolean;
  /** The tools that the agent created during the run. */
  createdTools: ToolInfo[];
  /** The nodes of the graph that a factory built for the run. */
  builtNodes?: NodeInfo[];
  /** The turns in which a read of the store found nothing. */
  missedInStore: Set<number>;
  /** The namespaces of the store that the agent wrote to. */
  storedIn: Json[][];
  /** The agent started code whose effects cannot be seen. */
  hasUnwatchedCode: boolean;
  /** The names of the pieces of such code that may read or act. */
  unwatchedEffects: Set<string>;
  /** The effects whose stand-in was read as plain text. */
  readAsText: Set<string>;
  /** The first error that each node printed. */
  printedErrors: Map<string, string>;
}

export function noObservations(): Observations {
  return {
    comparisons: [],
    otherAnswers: new Set(),
    changedModuleState: false,
    createdTools: [],
    missedInStore: new Set(),
    storedIn: [],
    hasUnwatchedCode: false,
    unwatchedEffects: new Set(),
    readAsText: new Set(),
    printedErrors: new Map(),
  };
}
