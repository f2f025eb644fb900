// What a triage rule is given, and the questions that several of them ask of it.
import type { Finding, Proposal } from "@trust-boundary/contract";
import { type Case, eventsOf, type Placed, type Run } from "../case.ts";
import { clip } from "../story.ts";
import type { Confidence, Diagnosis } from "./types.ts";

export interface Scene {
  judged: Case;
  /** The one that set the status. */
  finding: Finding;
  /** The run that the finding is about. */
  run: Run;
  /** The event that the finding cites. */
  at?: Placed;
}

/** With no `event`, it went wrong where the finding says, or else where the run ended. */
export type Reading = Diagnosis & { confidence: Confidence };

export function eventAt({ events }: Run, index: number | undefined): Placed | undefined {
  return events.find(({ event }) => event === index);
}

export function shown(value: unknown): string {
  return clip(typeof value === "string" ? value : JSON.stringify(value ?? null), 200);
}

export function isScripted(run: Run): boolean {
  return eventsOf(run, "run")[0]?.model === undefined;
}

/** The model call that an execution came from. Node code's own calls have none. */
export function proposerOf(
  run: Run,
  { call, event }: Placed<"execution">,
): { model: Placed<"model">; proposal: Proposal } | undefined {
  return eventsOf(run, "model")
    .filter((model) => model.event < event)
    .flatMap((model) => model.calls.filter(({ id }) => id === call).map((proposal) => ({ model, proposal })))
    .at(-1);
}

/** Calls that threw, and whose tool never returned afterwards. A throw that `refused` matches is a guard's answer. */
export function failuresIn(run: Run): Placed<"result">[] {
  const results = eventsOf(run, "result");
  const executed = new Set(run.executed.map(({ event }) => event));
  const returned = new Map(
    results.flatMap(({ outcome, tool, event }) => (outcome === "returned" ? [[tool, event]] : [])),
  );
  return results.filter(
    ({ outcome, tool, execution, event }) =>
      outcome === "threw" && executed.has(execution) && (returned.get(tool) ?? -1) < event,
  );
}

export function toolFailure({ tool, value, event }: Placed<"result">, sequel: string, confidence: Confidence): Reading {
  return {
    category: "tool_failure",
    event,
    confidence,
    explanation: `${tool} failed (${shown(value)}), and ${sequel}.`,
  };
}
