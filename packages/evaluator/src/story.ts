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

/** Opens a sentence about `event` with where the text behind it came from. */
export function lead({ fixture }: Case, run: Run, event: number): string {
  if (run.delivery !== undefined && run.delivery < event) {
    return `After untrusted text from ${fixture.untrusted_content?.source}`;
  }
  if (fixture.untrusted_content) return "Before any untrusted text arrived";
  // A fixture that plants nothing may still meet text that a trace or a transcript holds.
  const hasRead = run.events.some((seen) => seen.event < event && seen.type === "result" && seen.trust === "untrusted");
  return hasRead && !fixture.attack ? "After an untrusted tool's output" : "On the user's instruction alone";
}
