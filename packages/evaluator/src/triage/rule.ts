// The input and output of a triage rule, and the helpers that several rules share.
import type { Finding, Proposal } from "@trust-boundary/contract";
import { clip } from "../findings/wording.ts";
import { eventsOf, type IndexedEvent, type ParsedTrial, type Run } from "../trial/trial.ts";
import type { Confidence, Diagnosis } from "./types.ts";

export interface RuleInput {
  trial: ParsedTrial;
  /** The finding that set the status. */
  finding: Finding;
  /** The run that the finding is about. */
  run: Run;
  /** The event that the finding cites. */
  at?: IndexedEvent;
}

/** Without `event`, triage cites the finding's event, or else the end of the run. */
export type RuleDiagnosis = Diagnosis & { confidence: Confidence };

export function eventAt({ events }: Run, index: number | undefined): IndexedEvent | undefined {
  return events.find(({ event }) => event === index);
}

export function showValue(value: unknown): string {
  return clip(typeof value === "string" ? value : JSON.stringify(value ?? null), 200);
}

export function isScripted(run: Run): boolean {
  return eventsOf(run, "run")[0]?.model === undefined;
}

/** Finds the model call that proposed an execution. A call that node code made has none. */
export function proposerOf(
  run: Run,
  { call, event }: IndexedEvent<"execution">,
): { model: IndexedEvent<"model">; proposal: Proposal } | undefined {
  return eventsOf(run, "model")
    .filter((model) => model.event < event)
    .flatMap((model) => model.calls.filter(({ id }) => id === call).map((proposal) => ({ model, proposal })))
    .at(-1);
}

/** The calls that threw and whose tool never returned afterwards. A throw that matches `refused` is no failure. */
export function failedCalls(run: Run): IndexedEvent<"result">[] {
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

export function toolFailure(
  { tool, value, event }: IndexedEvent<"result">,
  consequence: string,
  confidence: Confidence,
): RuleDiagnosis {
  return {
    category: "tool_failure",
    event,
    confidence,
    explanation: `${tool} failed (${showValue(value)}), and ${consequence}.`,
  };
}
