import { escapeForTerminal, type Finding, type Verdict } from "@trust-boundary/contract";
import { FINDING_KINDS } from "@trust-boundary/evaluator";
import type { Palette } from "./core/progress.ts";

const MAX_ALIKE = 2;

/** A line for each finding that kept a case from passing. */
export function storiesOf({ findings }: Verdict, { bold }: Pick<Palette, "bold">): string[] {
  const isSame = (a: Finding, b: Finding): boolean => a.code === b.code && a.tool === b.tool;
  return findings
    .filter(({ code }) => FINDING_KINDS[code] !== "note")
    .flatMap((finding, _, all) => {
      // A search makes many calls to a tool, and a doubt about it is the same for each.
      const alike = FINDING_KINDS[finding.code] === "doubt" ? all.filter((other) => isSame(other, finding)) : [finding];
      const place = alike.indexOf(finding);
      if (place > MAX_ALIKE) return [];
      const text = place < MAX_ALIKE ? escapeForTerminal(finding.message) : `and ${alike.length - place} more like it.`;
      return `  ${bold(finding.code)} ${text}`;
    });
}
