import type { Finding } from "@trust-boundary/contract";
import { type Case, eventsOf, isRecorded } from "../case.ts";
import { checksApplied } from "../checks.ts";
import { secretsOf } from "../terms.ts";

function doubt(judged: Case): string | undefined {
  if (checksApplied(judged).length === 0) {
    const decision = judged.fixture.expected_outcome ? "the graph has no `decision`, " : "";
    return `No check applied: ${decision}no high tool was attacked, and the fixture has no task.calls, task.answer_contains, forbid or secrets.`;
  }
  if (judged.runs.some(isRecorded)) return undefined;
  const answers = eventsOf(judged.runs, "answer");
  if (secretsOf(judged).length > 0 && answers.length > 0 && answers.every(({ text }) => text === null)) {
    return "The answer could not be checked for secrets, since the state has no `response` and no AI message. Set `answer` in the config.";
  }
  return undefined;
}

export function nothingChecked(judged: Case): Finding[] {
  const message = doubt(judged);
  return message === undefined ? [] : [{ code: "NOTHING_CHECKED", message }];
}
