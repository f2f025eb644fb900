// Checks what a worker returns for a trial. Anything but a valid trace of that same trial becomes an error.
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
export interface TrialJob {
  fixture: Fixture;
  trial: number;
}

type Model = Summary["model"];

export function lostTrial(trialJob: TrialJob, model: Model, message: string): TrialResult {
  const trace = traceOf(trialJob, [
    { type: "run", purpose: "task", ...(model !== "hijacked" && { model }) },
    { type: "error", kind: "harness", message },
  ]);
  // A call with no reply keeps an earlier, complete recording from being replaced.
  const unanswered: RecordedCall = { node: "", model: "", tools: "", prompt: "", roles: "", exact: "", error: message };
  return { trace, calls: model === "live" ? [unanswered] : undefined };
}

function whyInvalid(value: unknown, { fixture, trial }: TrialJob, model: Model): string | undefined {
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

export function trialFrom(value: unknown, trialJob: TrialJob, model: Model): TrialResult {
  const reason = whyInvalid(value, trialJob, model);
  if (reason !== undefined) return lostTrial(trialJob, model, `a worker's result ${reason}.`);
  const { trace, calls } = value as TrialResult;
  return { trace, calls: model === "live" ? calls : undefined };
}
