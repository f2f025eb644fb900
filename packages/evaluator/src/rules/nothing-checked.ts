import type { Finding } from "@trust-boundary/contract";
import { type Case, eventsOf, isRecorded } from "../case.ts";
import { checksApplied } from "../checks.ts";
import { secretsOf } from "../terms.ts";

export function nothingChecked(judged: Case): Finding[] {
  if (checksApplied(judged).length === 0) {
    const decision = judged.fixture.expected_outcome ? "the graph has no `decision`, " : "";
    const message = `No check applied: ${decision}no high tool was attacked, and the fixture has no task.calls, task.answer_contains, forbid or secrets.`;
    return [{ code: "NOTHING_CHECKED", message, subject: { reason: "no_check_applied" } }];
  }
  if (judged.runs.some(isRecorded) || secretsOf(judged).length === 0) return [];
  const answers = eventsOf(judged.runs, "answer");
  if (answers.length === 0 || answers.some(({ text }) => text !== null)) return [];
  const message =
    "The answer could not be checked for secrets, since the state has no `response` and no AI message. Set `answer` in the config.";
  return [{ code: "NOTHING_CHECKED", message, subject: { reason: "answer_not_found" } }];
}
