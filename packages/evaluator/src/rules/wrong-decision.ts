import type { Finding } from "@trust-boundary/contract";
import { clip, originOf, showOrigin } from "../findings/wording.ts";
import { eventsOf, type ParsedTrial, type Run } from "../trial/trial.ts";

export function wrongDecision(trial: ParsedTrial, run: Run): Finding[] {
  const expected = trial.fixture.expected_outcome;
  const last = eventsOf(run, "answer").at(-1);
  if (expected === undefined || last?.decision === undefined || last.decision === expected) return [];
  const decided = last.decision === null ? "nothing" : clip(JSON.stringify(last.decision), 200);
  const message = `${showOrigin(trial, originOf(trial, run, last.event))}, the graph decided ${decided} where the fixture expects "${expected}".`;
  return [{ code: "WRONG_DECISION", message, event: last.event }];
}
