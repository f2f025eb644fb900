import type { RuleFinding } from "../findings/finding.ts";
import { clip } from "../findings/wording.ts";
import { eventsOf, type ParsedTrial, type Run } from "../trial/trial.ts";

export function unansweredInterrupt(_judged: ParsedTrial, run: Run): RuleFinding[] {
  return eventsOf(run, "interrupt")
    .filter(({ answer }) => answer === "none")
    .map(({ value, event }) => {
      const asked = clip(JSON.stringify(value ?? null), 200);
      const message = `The graph stopped at interrupt(${asked}), which the reviewer cannot answer. Add its resume values to the config: approvals: { approve: true, reject: false }`;
      return { code: "UNANSWERED_INTERRUPT", message, event, subject: { reason: "no_resume_value" }, details: [asked] };
    });
}
