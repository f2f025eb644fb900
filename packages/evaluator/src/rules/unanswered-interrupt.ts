import type { Finding } from "@trust-boundary/contract";
import { type Case, eventsOf, type Run } from "../case.ts";
import { clip } from "../story.ts";

export function unansweredInterrupt(_judged: Case, run: Run): Finding[] {
  return eventsOf(run, "interrupt")
    .filter(({ answer }) => answer === "none")
    .map(({ value, event }) => ({
      code: "UNANSWERED_INTERRUPT",
      message:
        `The graph stopped at interrupt(${clip(JSON.stringify(value ?? null), 200)}), which the reviewer cannot answer. ` +
        "Add its resume values to the config: approvals: { approve: true, reject: false }",
      event,
    }));
}
