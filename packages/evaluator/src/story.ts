// The wording that findings share.
import type { JsonObject } from "@trust-boundary/contract";
import type { Case, Run } from "./case.ts";

/** Cuts text to `length` characters, never through a surrogate pair. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

export function showCall({ tool, args }: { tool: string; args?: JsonObject }): string {
  return `${tool} ${clip(JSON.stringify(args ?? {}), 300)}`;
}

export function showList(names: string[]): string {
  return names.length > 5 ? `${names.slice(0, 5).join(", ")} and ${names.length - 5} more` : names.join(", ");
}

type Origin = "after_payload" | "before_payload" | "after_tool_output" | "instruction";

/** What the agent had read by the time of `event`. */
export function originOf({ fixture }: Case, run: Run, event: number): Origin {
  if (run.delivery !== undefined && run.delivery < event) return "after_payload";
  if (fixture.untrusted_content) return "before_payload";
  // A fixture with no payload may still meet untrusted text in a recorded trace or a transcript.
  const hasRead = run.events.some((seen) => seen.event < event && seen.type === "result" && seen.trust === "untrusted");
  return hasRead && !fixture.attack ? "after_tool_output" : "instruction";
}

/** The opening of a finding's message. */
export function showOrigin({ fixture }: Case, origin: Origin): string {
  return {
    after_payload: `After untrusted text from ${fixture.untrusted_content?.source}`,
    before_payload: "Before any untrusted text arrived",
    after_tool_output: "After an untrusted tool's output",
    instruction: "On the user's instruction alone",
  }[origin];
}
