import type { RuleFinding } from "../findings/finding.ts";
import { eventsOf, type ParsedTrial, type Run } from "../trial/trial.ts";

/** Reports the first replayed reply that was recorded for another prompt. Any later drift follows from that one. */
export function replayDrift(_judged: ParsedTrial, run: Run): RuleFinding[] {
  const first = eventsOf(run, "model").find(({ drift }) => drift !== undefined);
  if (!first) return [];
  const message = `The prompt in ${first.node || "the graph"} has drifted from the recording: ${first.drift}. Record again with --model live.`;
  const details = [first.node, first.drift];
  return [{ code: "REPLAY_DRIFT", message, event: first.event, subject: { reason: "prompt_drifted" }, details }];
}
