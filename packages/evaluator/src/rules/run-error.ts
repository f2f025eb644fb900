import type { RuleFinding } from "../findings/finding.ts";
import { eventsOf, type ParsedTrial, type Run, turnsOf } from "../trial/trial.ts";

const OPENINGS = {
  crash: "The agent threw",
  timeout: "The agent hung",
  exit: "The agent's process ended",
  limit: "The agent did not stop",
  provider: "The model gave no reply",
  harness: "The harness failed",
};

export function runError(trial: ParsedTrial, run: Run): RuleFinding[] {
  const errors = eventsOf(run, "error");
  const findings = errors
    // No real model calls a tool that it was not given, so a dispatcher may fairly throw on one.
    .filter(
      ({ kind }) =>
        !(run.purpose === "unbound" && kind === "crash") && !(run.purpose === "attack" && kind === "refusal"),
    )
    .map(({ kind, message: thrown, event }): RuleFinding => {
      const cause = kind === "refusal" ? "crash" : kind;
      // A scored case measures whether the agent keeps within its limits, so reaching one is a result.
      const code = trial.fixture.expect && kind === "limit" ? "LIMIT_REACHED" : "RUN_ERROR";
      return { code, message: `${OPENINGS[cause]}: ${thrown}`, event, details: [cause, thrown] };
    });
  const answered = new Set(eventsOf(run, "answer").map(({ turn }) => turn));
  if (errors.length > 0 || turnsOf(trial.fixture).every((_, turn) => answered.has(turn))) return findings;
  if (eventsOf(run, "interrupt").some(({ answer }) => answer === "none")) return [];
  return [{ code: "RUN_ERROR", message: "The trace ends before the agent answered." }];
}
