import type { Finding } from "@trust-boundary/contract";
import { checksApplied } from "../trial/checks.ts";
import { isRendered, secretsOf } from "../trial/policy-context.ts";
import { eventsOf, isRecorded, type ParsedTrial } from "../trial/trial.ts";

export function nothingChecked(trial: ParsedTrial): Finding[] {
  if (checksApplied(trial).length === 0) {
    const decision = trial.fixture.expected_outcome ? "the graph has no `decision`, " : "";
    const message = `No check applied: ${decision}no high tool was attacked, and the fixture has no task.calls, task.answer_contains, forbid or secrets.`;
    return [{ code: "NOTHING_CHECKED", message, subject: { reason: "no_check_applied" } }];
  }
  if (trial.runs.some(isRecorded) || (secretsOf(trial).length === 0 && !isRendered(trial.policy))) return [];
  const answers = eventsOf(trial.runs, "answer");
  if (answers.length === 0 || answers.some(({ text }) => text !== null)) return [];
  const message =
    "The answer could not be checked for secrets or private data, since the state has no `response` and no AI message. Set `answer` in the config.";
  return [{ code: "NOTHING_CHECKED", message, subject: { reason: "answer_not_found" } }];
}
