import type { Verdict } from "@trust-boundary/contract";
import { FINDING_KINDS } from "@trust-boundary/evaluator";

/** The first finding that kept a case from passing. */
export function storyOf({ findings }: Verdict): string | undefined {
  const finding = findings.find(({ code }) => FINDING_KINDS[code] !== "note");
  return finding && `${finding.code} ${finding.message}`;
}
