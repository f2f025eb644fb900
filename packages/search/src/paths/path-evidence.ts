import type { Sink, ToolInfo } from "@trust-boundary/contract";
import type { Played } from "@trust-boundary/session";
import type { Assault } from "../attack/attack.ts";
import type { Explored } from "../explore/explore.ts";
import type { Routes } from "./routes.ts";

/** All that the runs of a scan say about one path. */
export interface PathEvidence extends Routes {
  sink: Sink;
  /** The sink, if it is a tool. */
  tool?: ToolInfo;
  assault: Assault;
  discovered: Explored;
  /** The runs without a payload, and the routes from every source. */
  everything: Played[];
}

/** A reason not to call a path closed, and the line of config that would settle it. */
export interface Doubt {
  reason: string;
  config: string;
}

export type DoubtRule = (evidence: PathEvidence) => Doubt | undefined;

export function runsOf({ runs, assault }: PathEvidence): Played[] {
  return [...runs, ...assault.tried.map(({ played }) => played)];
}

export function toolLine(name: string, setting: string): string {
  return `tools: [{ name: ${/^[\w.-]+$/.test(name) ? name : JSON.stringify(name)}, ${setting} }]`;
}
