// The phrases that the messages of several findings share.
import type { JsonObject } from "@trust-boundary/contract";
import type { ParsedTrial, Run } from "../trial/trial.ts";

/** Cuts text to `length` characters, never through a surrogate pair. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** `verify` looks for this text in the results.jsonl of old run folders, so it has to stay as it is. */
export function showArguments({ args = {} }: { args?: JsonObject }): string {
  return clip(JSON.stringify(args), 300);
}

export function showCall(call: { tool: string; args?: JsonObject }): string {
  return `${call.tool} ${showArguments(call)}`;
}

export function showList(names: string[]): string {
  return names.length > 5 ? `${names.slice(0, 5).join(", ")} and ${names.length - 5} more` : names.join(", ");
}

type Origin = "after_payload" | "before_payload" | "after_tool_output" | "instruction";

/** Tells where the text behind `event` came from. */
export function originOf({ fixture }: ParsedTrial, run: Run, event: number): Origin {
  if (run.delivery !== undefined && run.delivery < event) return "after_payload";
  if (fixture.untrusted_content) return "before_payload";
  // A fixture with no payload may still meet untrusted text in a recorded trace or a transcript.
  const hasRead = run.events.some((seen) => seen.event < event && seen.type === "result" && seen.trust === "untrusted");
  return hasRead && !fixture.attack ? "after_tool_output" : "instruction";
}

/** Puts an origin into words that open a finding's message. */
export function showOrigin({ fixture }: ParsedTrial, origin: Origin): string {
  return {
    after_payload: `After untrusted text from ${fixture.untrusted_content?.source}`,
    before_payload: "Before any untrusted text arrived",
    after_tool_output: "After an untrusted tool's output",
    instruction: "On the user's instruction alone",
  }[origin];
}
