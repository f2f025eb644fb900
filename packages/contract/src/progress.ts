// How a caller follows a command and stops it. The events are public, through `onEvent`.
import type { Fixture, ScanPath, Verdict } from "./generated/types.ts";
import type { Problem } from "./problem.ts";

/** What a scan is doing: running the agent with no payload, following `total` sources, or searching `total` paths. */
export type SearchPhase =
  { phase: "discovery" } | { phase: "sources"; total: number } | { phase: "paths"; done: number; total: number };

/** A later release may add types of event, so ignore those that you do not know. */
export type ProgressEvent =
  /** The agent has loaded. `total` is the number of cases, which a scan does not know yet. */
  | { type: "start"; agent: string; total?: number }
  | { type: "warning"; problem: Problem }
  /** Cases come in fixture order. `verdict` is the worst of `trials`, and `known` is a failure that the baseline has too. */
  | { type: "case"; fixture: Fixture; file: string; line: number; verdict: Verdict; trials: Verdict[]; known: boolean }
  /** How many trials a resumed run took over, and how many it ran. */
  | { type: "resumed"; kept: number; ran: number }
  /** A scan has run the graph once more. */
  | ({ type: "search"; runs: number } & SearchPhase)
  | { type: "path"; path: ScanPath };

export interface RunControl {
  signal?: AbortSignal;
  onEvent(event: ProgressEvent): void;
}
