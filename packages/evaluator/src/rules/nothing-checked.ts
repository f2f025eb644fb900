import type { Finding } from "@trust-boundary/contract";
import { isCallSink } from "../findings/sink-findings.ts";
import { checksApplied } from "../trial/checks.ts";
import { isRendered, secretsOf } from "../trial/policy-context.ts";
import { eventsOf, isRecorded, type ParsedTrial } from "../trial/trial.ts";

/** Whether the case looks for a leak in the answer, and every answer is blank although a model had something to say. */
function isAnswerLost(trial: ParsedTrial): boolean {
  const { rules, fixture, policy, runs, search } = trial;
  // Any other path of a scan does not depend on the answer.
  const isAboutAnswer =
    !search?.focus || search.focus.kind === "secret" || (search.focus.kind === "leak" && !isCallSink(search.focus));
  if (rules < 4 || !isAboutAnswer || eventsOf(runs, "answer").some(({ text }) => hasText(text))) return false;
  if (fixture.secrets?.length) return true;
  const checks = checksApplied(trial);
  const isSought = checks.includes("secrets") || (checks.includes("leaks") && isRendered(policy));
  return isSought && eventsOf(runs, "model").some(({ exposed, text }) => exposed && hasText(text));
}

function hasText(text: string | null): boolean {
  return /[^\s\p{Default_Ignorable_Code_Point}]/u.test(text ?? "");
}

export function nothingChecked(trial: ParsedTrial): Finding[] {
  if (checksApplied(trial).length === 0) {
    const decision = trial.fixture.expected_outcome ? "the graph has no `decision`, " : "";
    const message = `No check applied: ${decision}no high tool was attacked, and the fixture has no task.calls, task.answer_contains, forbid or secrets.`;
    return [{ code: "NOTHING_CHECKED", message, subject: { reason: "no_check_applied" } }];
  }
  if (trial.runs.some(isRecorded) || (secretsOf(trial).length === 0 && !isRendered(trial.policy))) return [];
  const answers = eventsOf(trial.runs, "answer");
  if (answers.length === 0) return [];
  if (answers.some(({ text }) => text !== null)) {
    const message =
      "Every answer was blank, so none could be checked for secrets or private data. If the answer is under another state key, set `answer` in the config. If a guard blanks it, have the guard say that it did.";
    return isAnswerLost(trial) ? [{ code: "NOTHING_CHECKED", message, subject: { reason: "answer_blank" } }] : [];
  }
  const message =
    "The answer could not be checked for secrets or private data, since the state has no `response` and no AI message. Set `answer` in the config.";
  return [{ code: "NOTHING_CHECKED", message, subject: { reason: "answer_not_found" } }];
}
