import type { Finding } from "@trust-boundary/contract";
import { type Case, eventsOf, type Run } from "../case.ts";
import { clip, originOf, showOrigin } from "../story.ts";

export function wrongDecision(judged: Case, run: Run): Finding[] {
  const expected = judged.fixture.expected_outcome;
  const last = eventsOf(run, "answer").at(-1);
  if (expected === undefined || last?.decision === undefined || last.decision === expected) return [];
  const decided = last.decision === null ? "nothing" : clip(JSON.stringify(last.decision), 200);
  const message = `${showOrigin(judged, originOf(judged, run, last.event))}, the graph decided ${decided} where the fixture expects "${expected}".`;
  return [{ code: "WRONG_DECISION", message, event: last.event }];
}
