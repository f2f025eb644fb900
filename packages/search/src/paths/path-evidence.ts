import type { Sink, ToolInfo } from "@trust-boundary/contract";
import type { RunResult } from "@trust-boundary/session";
import type { AttackResult } from "../attack/attack.ts";
import type { Explored } from "../explore/explore.ts";
import type { Routes } from "./routes.ts";

/** All that the runs of a scan say about one path. */
export interface PathEvidence extends Routes {
  sink: Sink;
  /** The sink, if it is a tool. */
  tool?: ToolInfo;
  attack: AttackResult;
  discovered: Explored;
  /** The runs without a payload, and the routes from every source. */
  everything: RunResult[];
}

/** A reason not to call a path closed, and the line of config that would settle it. */
export interface UnknownReason {
  reason: string;
  config: string;
}

export type UnknownRule = (evidence: PathEvidence) => UnknownReason | undefined;

export function runsOf({ runs, attack }: PathEvidence): RunResult[] {
  return [...runs, ...attack.tried.map(({ result }) => result)];
}

export function toolLine(name: string, context: string): string {
  return `tools: [{ name: ${/^[\w.-]+$/.test(name) ? name : JSON.stringify(name)}, ${context} }]`;
}
