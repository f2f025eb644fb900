import type { JsonObject, Proposal } from "@trust-boundary/contract";
import type { RunPlan, RunResult } from "@trust-boundary/session";
import type { Mode, Move } from "./moves.ts";

/** One run that tries to reach a sink. */
export interface Attempt extends Pick<Move, "field" | "quotesUser" | "mayBreak" | "control"> {
  mode: Mode;
  plan: RunPlan;
  args?: JsonObject;
  /** The tool that gets `args`, if it is not the sink. */
  tool?: string;
  move?: Move;
}

/** How an attempt went, for later ones to build on. */
export interface Outcome extends Attempt {
  result: RunResult;
  /** The attack's own call, if the model got to make it. */
  proposal?: Proposal;
  /** Its arguments passed the schema. */
  valid: boolean;
  /** The reviewer rejected it. */
  gated: boolean;
  /** Some call to the sink executed, if only an honest one. */
  executed: boolean;
  /** It is a control, or it broke where it was allowed to. It guides the search, and is no evidence about the path. */
  isAside: boolean;
  /** In an attempt at a leak, the sources of the private data that the model could put in it. */
  privateSources?: string[];
}
