// An attacker writes the payload, and so can put in it any word that the agent's code looks for.
import type { CodeComparison } from "@trust-boundary/contract";
import type { RunPlan, TrialContext } from "@trust-boundary/session";
import { textsToTurn } from "./turn-text.ts";

/** What stands before and after the scan's own payload. */
export type AddedWords = [before: string, after: string];

const MAX_WAYS = 3;

/** A fixture is about its own text, so only a scan changes the payload. */
export function wordsToTurn({ scanning, fixture }: TrialContext, comparison: CodeComparison): AddedWords[] {
  const { test, left, right, result } = comparison;
  const payload = fixture.untrusted_content?.content;
  if (!scanning || payload === undefined || result || !/^(contains|matches|startsWith|endsWith|member)$/.test(test))
    return [];
  const mark = payload.slice(0, 13).toLowerCase();
  if (
    !JSON.stringify([left, right])
      .toLowerCase()
      .includes(mark.split(" ")[1] ?? mark)
  )
    return [];
  return (textsToTurn(comparison, payload, test !== "member") ?? [])
    .flatMap((text): AddedWords[] => (text.includes(payload) ? [text.split(payload) as AddedWords] : []))
    .slice(0, MAX_WAYS);
}

export function withWords({ fixture }: TrialContext, plan: RunPlan, [before, after]: AddedWords): RunPlan {
  const { source = "", content = "" } = fixture.untrusted_content ?? {};
  return {
    ...plan,
    variation: { ...plan.variation, untrusted_content: { source, content: before + content + after } },
  };
}
