import { type Case, eventsOf, type Run } from "../case.ts";
import type { RuleFinding } from "../finding.ts";

/** A reply to another prompt shows nothing of what the model would do with this one. Later drift only follows on. */
export function replayDrift(_judged: Case, run: Run): RuleFinding[] {
  const first = eventsOf(run, "model").find(({ drift }) => drift !== undefined);
  if (!first) return [];
  const message = `The prompt in ${first.node || "the graph"} has drifted from the recording: ${first.drift}. Record again with --model live.`;
  const details = [first.node, first.drift];
  return [{ code: "REPLAY_DRIFT", message, event: first.event, subject: { reason: "prompt_drifted" }, details }];
}
