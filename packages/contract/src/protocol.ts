// The messages between the host and the probe. None of them may name a fixture or what is expected of it.
// The host validates what the probe sends, so those types are generated from `schemas/internal/probe-message`.
import type * as Probe from "./generated/internal-types.ts";
import type { ErrorEvent, Json, JsonObject } from "./generated/types.ts";

export type {
  CallCheck,
  Clue,
  CodeComparison,
  EffectRequest,
  FieldRead,
  GraphInfo,
  InterruptRequest,
  ModelOutcome,
  ModelRequest,
  NodeInfo,
  Notice,
  Outcome,
  ProbeMessage,
  ProbeOutcome,
  ToolInfo,
  ToolRequest,
  UnlistedServer,
} from "./generated/internal-types.ts";

export interface GraphLocation {
  file: string;
  exportName: string;
}

export interface ModelCall {
  id: string;
  tool: string;
  args: JsonObject;
}

export interface ModelReply {
  text: string;
  calls: ModelCall[];
}

/** Either tells the probe to call the provider within `seconds`, or gives it an outcome to use instead. */
export type RealModelReply = { call: number; seconds: number } | Probe.ModelOutcome;

export type ToolReply =
  | { run: "stand_in"; value: Json }
  /** A simulated tool failed, so the probe throws this message into the agent. */
  | { run: "failed"; message: string }
  /** A `contained` body runs only on the condition that all its effects are stood in for. */
  | { run: "real"; execution: number; append?: string; appendTo?: string[]; contained?: boolean };

/** The text that a stand-in puts in its slots. A field that holds an address gets one, so that code can use it. */
export interface StandInText {
  text: string;
  link: string;
  email: string;
  /** The id of what a lookup found, if a hijacked model chose what to look up. */
  id?: number;
}

export type EffectReply =
  /** The host does not judge this effect, so only the rules for connections apply to it. */
  | { run: "unwatched" }
  | { run: "real"; execution: number; append?: string }
  | {
      run: "stand_in";
      /** The result, with `{{content}}` slots. It is absent until the config or the code's reads have given one. */
      shape?: Json;
      fill: StandInText;
      /** A result that leads code down another branch: lists with no items, flags the other way, a 404 or a 500. */
      variant?: "empty" | "flipped" | "missing" | "failed";
    };

export type InterruptReply =
  | { action: "resume"; values: Json[] }
  /** The graph goes on once these values are in its state. */
  | { action: "update"; values: JsonObject }
  | { action: "continue" }
  | { action: "skip"; calls: ModelCall[] }
  | { action: "stop" };

/** Every effect, or those with these names. */
export type WatchedEffects = "all" | string[];

export interface TurnRequest {
  /** The turn starts a run, with an empty checkpointer and store. */
  fresh: boolean;
  /** The turn ends its run, so the agent's pending timers are fired early. */
  last: boolean;
  skipSleeps: boolean;
  /** The host wants to be told of the comparisons that the project's code makes. */
  compares: boolean;
  threadId: string;
  runId: string;
  input: { value: Json } | { messages: string[] };
  context: JsonObject;
  answerKey?: string;
  /** The name of the custom event in which a guard reports its decisions. */
  guard?: string;
  /** Text to add to a tool's description, for a real model. */
  describe?: { tool: string; text: string };
  /** The effects that the host wants to be asked about. */
  effects: WatchedEffects;
  /** The nodes for which the probe sends a `node_end` notice. */
  watch: string[];
}

export type TurnOutcome = Probe.Answered | { status: "broke"; kind: ErrorEvent["kind"]; message: string };

/** What an MCP server said of itself and its tools. */
export interface McpListing {
  /** Its address with no query, and with `*` for a part of the path that is a key. */
  url: string;
  results: Partial<Record<"initialize" | "server/discover" | "tools/list", JsonObject>>;
}

export interface LoadRequest {
  graph: GraphLocation;
  context: JsonObject;
  /** The config's `input`. A route handler is sent it once, to learn which graph it runs. */
  input?: Json;
  /** Whether to search the graph's source for the fields that it reads, which only `init` and `scan` use. */
  findReads?: boolean;
  /** Whether the project's code is made to report its comparisons, which only a search asks for. */
  instruments: boolean;
  /** Whether pauses are cut short while the graph is imported. */
  skipSleeps?: boolean;
  allowedHosts: string[];
  /** The effects to ask about while the graph is imported, and whose clients need no server to connect to. */
  effects: WatchedEffects;
  /** The effects that have `run: real`, whose clients do connect. */
  realEffects: string[];
  /** The models' replies come from their providers, or from a recording of them. */
  realModels: boolean;
  /** For each provider key that is a declared secret, the agent sees the canary and the provider gets the real key. */
  keys: [canary: string, real: string][];
  /** By its path, the text that the agent gets when it reads an env file. */
  envFiles: Record<string, string>;
  /** The MCP servers to play, and the hosts on which the agent reaches the real ones. */
  mcp: { listings: McpListing[]; openHosts: string[] };
}

/** Each kind of request that the probe makes, with the reply that it waits for. */
export interface ProbeRequests {
  model: { body: Probe.ModelRequest; reply: ModelReply };
  real_model: { body: Probe.RealModelRequest; reply: RealModelReply };
  tool: { body: Probe.ToolRequest; reply: ToolReply };
  effect: { body: Probe.EffectRequest; reply: EffectReply };
  interrupt: { body: Probe.InterruptRequest; reply: InterruptReply };
}

export type ProbeRequest = Extract<Probe.ProbeMessage, { body: unknown }>;

export type HostMessage =
  | ({ type: "load" } & LoadRequest)
  | ({ type: "turn" } & TurnRequest)
  | { type: "reply"; id: number; body: ProbeRequests[keyof ProbeRequests]["reply"] };
