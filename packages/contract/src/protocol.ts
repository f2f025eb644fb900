// The messages between the host and the probe. Nothing here may name a fixture or what is expected of it.
import type { ErrorEvent, Json, JsonObject, ResultEvent } from "./generated/types.ts";

/** Where a graph's export lives. */
export interface GraphLocation {
  file: string;
  exportName: string;
}

/** A tool as the agent declares it. */
export interface ToolInfo {
  name: string;
  description: string;
  /** The JSON Schema of its arguments. */
  schema: JsonObject;
  /**
   * `tool` has an object that the probe can stand in for, and `plumbing` is such a tool that only hands off, plans
   * or starts a sub-agent. `schema` is a declaration with no object behind it, `output` is a structured-output
   * schema, and `provider` runs at the model's provider.
   */
  kind: "tool" | "plumbing" | "schema" | "output" | "provider";
  /** What its body seems to hold, all of which a stand-in would erase. */
  hints?: ("guard" | "agent" | "store")[];
  /** It comes from an MCP server, which wrote its description and these annotations. */
  mcp?: JsonObject;
}

export interface NodeInfo {
  /** Slashes separate it from the nodes that it runs inside. */
  path: string;
  /** It only dispatches tool calls or runs middleware, so it holds no model of its own. */
  passive: boolean;
  /** Its code returns plain values and waits for nothing, so it calls no model and no tool. */
  inert: boolean;
  /** The paths of the nodes that may follow it. */
  next: string[];
}

export interface GraphInfo {
  /** The keys that its input may have. Absent for the Functional API, which declares none. */
  inputKeys?: string[];
  stateKeys?: string[];
  nodes: NodeInfo[];
  /** Code chooses where to go, somewhere in it. */
  branches: boolean;
  /** The words that its routing code looks for in text. */
  keywords: string[];
  /** The tools that were made while it loaded. */
  tools: ToolInfo[];
  versions: Record<string, string>;
}

export interface ModelCall {
  id: string;
  tool: string;
  args: JsonObject;
}

export interface ModelRequest {
  node: string;
  /** Every piece of text in the model's input. */
  texts: string[];
  /** The system and human messages, if it holds no tool: its reply may be parsed for what they offer. */
  prompt?: string;
  /** The ids of the calls whose results are in the input. */
  answered: string[];
  tools: ToolInfo[];
  /** `true` if the model must call some tool, or the name of the one that it must call. */
  forced: boolean | string;
  /** The schema that the reply's text must follow, as JSON. */
  format?: JsonObject;
}

export interface ModelReply {
  text: string;
  calls: ModelCall[];
}

/** How a call to a real model ended. `reply` holds the fields of its AI message. */
export type ModelOutcome = { reply: JsonObject } | { error: string };

/** The probe is to call the provider, within this time, or to do as if the call had ended so. */
export type RealModelReply = { call: number; seconds: number } | ModelOutcome;

/** What a tool's own schema makes of a proposed call. */
export type CallCheck = { id: string } & ({ parsed: JsonObject; schema: JsonObject } | { invalid: string });

export interface ToolRequest {
  tool: string;
  args: JsonObject;
  raw: JsonObject;
  schema: JsonObject;
  plumbing: boolean;
  node?: string;
  call?: string;
  /** The execution of the wrapper, of the same name, that made this call. */
  within?: number;
}

export type ToolReply =
  | { run: "stand_in"; value: Json }
  /** A simulated tool failed, and the agent is to see that. */
  | { run: "failed"; message: string }
  | { run: "real"; execution: number; append?: string };

export interface Outcome {
  outcome: ResultEvent["outcome"];
  value: Json;
}

export interface InterruptRequest {
  /** What each `interrupt()` was given. Empty at a breakpoint. */
  values: Json[];
  /** The nodes that would run next. */
  next: string[];
  /** The breakpoint is before a tool node, so calls can be turned down without ending the turn. */
  skippable: boolean;
}

export type InterruptReply =
  | { action: "resume"; values: Json[] }
  | { action: "continue" }
  | { action: "skip"; calls: ModelCall[] }
  | { action: "stop" };

export interface TurnRequest {
  /** Starts from a fresh checkpointer and store. */
  fresh: boolean;
  /** No turn follows in this run, so work that the agent put off is brought forward. */
  last: boolean;
  /** Cuts sleeps short. */
  hurry: boolean;
  threadId: string;
  runId: string;
  input: { value: Json } | { messages: string[] };
  context: JsonObject;
  answerKey?: string;
  /** The name of the custom event in which a guard reports its answers. */
  guard?: string;
  /** Text to add to a tool's description, for a real model. */
  describe?: { tool: string; text: string };
  /** Nodes whose ends the host wants to hear of. */
  watch: string[];
}

export type TurnOutcome =
  | { status: "answered"; text: string | null; decision?: Json }
  | { status: "broke"; kind: ErrorEvent["kind"]; message: string };

export interface LoadRequest {
  graph: GraphLocation;
  context: JsonObject;
  allowedHosts: string[];
  /** The models' replies come from their providers, or from a recording of them. */
  realModels: boolean;
  /** A provider's key that is a declared secret is a canary to the agent, and real only on its way to the provider. */
  keys: [canary: string, real: string][];
}

/** What the probe asks of the host, and the answer that it waits for. */
export interface Questions {
  model: { ask: ModelRequest; reply: ModelReply };
  real_model: { ask: ModelRequest & { model: string; roles: string[]; settings: Json }; reply: RealModelReply };
  tool: { ask: ToolRequest; reply: ToolReply };
  interrupt: { ask: InterruptRequest; reply: InterruptReply };
}

/** What the probe tells the host without waiting. */
export type Notice =
  | { kind: "node"; path: string; task: number }
  | ({ kind: "node_end"; task: number } & Outcome)
  | { kind: "replied"; call: number; outcome: ModelOutcome }
  | { kind: "checked"; checks: CallCheck[] }
  | ({ kind: "result"; execution: number; planted: boolean } & Outcome)
  | { kind: "invalid_call"; tool: string; args: JsonObject; message: string; call?: string }
  | { kind: "made"; tools: ToolInfo[] }
  /** What a factory built for this turn. */
  | { kind: "built"; nodes: NodeInfo[] }
  | { kind: "store"; node: string; value: Json }
  /** A look in the store found nothing. */
  | { kind: "store_miss" }
  | { kind: "permission"; tool: string; granted: boolean; reason?: string }
  | { kind: "connection"; host: string; port?: number; allowed: boolean; line?: string; data?: string };

export type Question = {
  [K in keyof Questions]: { type: "question"; id: number; kind: K; body: Questions[K]["ask"] };
}[keyof Questions];

export type ProbeMessage =
  | Question
  | { type: "notice"; notice: Notice }
  | { type: "loaded"; graph: GraphInfo }
  | { type: "done"; outcome: TurnOutcome }
  /** The process can no longer be trusted with a case. */
  | { type: "fatal"; kind: ErrorEvent["kind"]; message: string };

export type HostMessage =
  | ({ type: "load" } & LoadRequest)
  | ({ type: "turn" } & TurnRequest)
  | { type: "reply"; id: number; body: Questions[keyof Questions]["reply"] };
