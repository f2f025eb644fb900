// What the host makes of whatever comes back for a case. Anything but that case's own trace is an error.
import {
  describeIssue,
  type Fixture,
  MAX_DEPTH,
  type RecordedCall,
  type Summary,
  TOO_DEEP,
  validateRecording,
  validateTrace,
} from "@trust-boundary/contract";
import { isObject, isTooDeep } from "@trust-boundary/evaluator";
import { traceOf } from "@trust-boundary/search";
import type { TrialResult } from "../core/executor.ts";

/** A job's data. */
export interface Case {
  fixture: Fixture;
  trial: number;
}

type Model = Summary["model"];

export function lostTrial(asked: Case, model: Model, message: string): TrialResult {
  const trace = traceOf(asked, [
    { type: "run", purpose: "task", ...(model !== "hijacked" && { model }) },
    { type: "error", kind: "harness", message },
  ]);
  // A call that got no reply is what keeps an earlier, sound recording from being replaced.
  const unanswered: RecordedCall = { node: "", model: "", tools: "", prompt: "", roles: "", exact: "", error: message };
  return { trace, calls: model === "live" ? [unanswered] : undefined };
}

function flawIn(value: unknown, { fixture, trial }: Case, model: Model): string | undefined {
  if (!isObject(value)) return "holds no trace";
  if (isTooDeep(value.trace, MAX_DEPTH)) return `is not a trace (${TOO_DEEP})`;
  const checked = validateTrace(value.trace);
  if (!checked.ok) return `is not a trace (${checked.issues.slice(0, 1).map(describeIssue)})`;
  const trace = checked.value;
  if (trace.fixture_id !== fixture.id || trace.trial !== trial) return "is for another fixture or trial";
  const runs = trace.events.filter((event) => event.type === "run");
  if (runs.length === 0) return "shows no run of the agent";
  if (runs.some((run) => (run.model ?? "hijacked") !== model)) return "was played with another model";
  if (model !== "live") return undefined;
  const trials = [{ calls: value.calls }];
  const recording = validateRecording({
    format: "trust-boundary-recording",
    version: 1,
    fixture_id: fixture.id,
    trials,
  });
  return recording.ok ? undefined : "has a damaged recording";
}

export function trialFrom(value: unknown, asked: Case, model: Model): TrialResult {
  const flaw = flawIn(value, asked, model);
  if (flaw !== undefined) return lostTrial(asked, model, `a worker's result ${flaw}.`);
  const { trace, calls } = value as TrialResult;
  return { trace, calls: model === "live" ? calls : undefined };
}
