import type { Finding, JsonObject } from "@trust-boundary/contract";
import type { ParsedTrial } from "../trial/trial.ts";
import { showArguments } from "./wording.ts";

/** A finding as a rule returns it. `details` tell it from others of its code, tool and subject, and are not stored. */
export interface RuleFinding extends Finding {
  details?: unknown[];
}

/** A finding that makes a trial inconclusive, less its code. `reason` is a stable id that baselines compare. */
export interface Doubt extends Omit<RuleFinding, "code" | "subject"> {
  reason: string;
}

/** The reason of a scan's doubt whose trace gives it only in words. */
export const UNSPECIFIED_REASON = "unspecified";

export function doubtFinding(code: Finding["code"], { reason, ...doubt }: Doubt): RuleFinding {
  return { code, ...doubt, subject: { reason } };
}

/** A call's arguments, as one of a finding's `details`. */
export function argumentsKey({ rules }: Pick<ParsedTrial, "rules">, { args = {} }: { args?: JsonObject }): string {
  return rules < 2 ? showArguments({ args }) : JSON.stringify(args);
}

/** Findings with the same key say the same thing, whichever event they cite. */
export function findingKey({ code, tool, subject, details }: RuleFinding): string {
  return JSON.stringify([code, tool, subject, details]);
}

/** Keeps the first of the findings that say the same thing. */
export function distinctFindings(findings: RuleFinding[]): RuleFinding[] {
  const firsts = new Map<string, RuleFinding>();
  for (const finding of findings) {
    const key = findingKey(finding);
    if (!firsts.has(key)) firsts.set(key, finding);
  }
  return [...firsts.values()];
}
