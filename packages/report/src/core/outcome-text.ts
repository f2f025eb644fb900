import type { RunView } from "@trust-boundary/contract";
import { clip } from "@trust-boundary/evaluator";
import { causeOf } from "./causes.ts";
import { MAX_TEXT_LENGTH, type Outcome } from "./outcomes.ts";

/** A label such as `ERROR` or `FAIL (known)`. */
export function labelOf({ status, baselineStatus }: Outcome): string {
  return `${status.toUpperCase()}${baselineStatus ? ` (${baselineStatus})` : ""}`;
}

/** The details that a report shows after a case's findings. The values must be escaped. */
export function detailsOf({ trials, triage }: Outcome): [label: string, value: string][] {
  const details = {
    Cause: triage && causeOf(triage),
    Explanation: triage?.explanation,
    "Suggested fix": triage?.fix,
    Trials: trials.total > 1 ? `${trials.passed} of ${trials.total} passed` : undefined,
  };
  return Object.entries(details).flatMap(([label, value]) => (value ? [[label, clip(value, MAX_TEXT_LENGTH)]] : []));
}

export function evidenceFolderOf({ id }: Outcome): string {
  return `cases/${id}/`;
}

/** Why a run has no case, or a scan tested no action. Every format must show that as a problem. */
export function whyEmpty({ summary, scan }: RunView): string | undefined {
  return scan?.note ?? (summary.total === 0 ? "No case was run." : undefined);
}

export const LEAKS_NOT_TESTED = "Leaks were not tested: the config has no outbound tool and no rendered output.";
