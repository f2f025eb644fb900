import type { RunView } from "@trust-boundary/contract";
import { clip } from "@trust-boundary/evaluator";
import { causeOf } from "./causes.ts";
import { MAX_TEXT_LENGTH, type Outcome } from "./outcomes.ts";

/** A label such as `OPEN` or `FAIL (known)`. */
export function labelOf({ status, path, baselineStatus }: Outcome): string {
  return `${(path?.state ?? status).toUpperCase()}${baselineStatus ? ` (${baselineStatus})` : ""}`;
}

export function nameOf({ id, path }: Outcome): string {
  return path ? `${path.source} -> ${path.sink}` : id;
}

/** The details that a report shows after a case's findings. The values must be escaped. */
export function detailsOf({ path, trials, triage }: Outcome): [label: string, value: string][] {
  const details = {
    Cause: triage && causeOf(triage),
    Explanation: triage?.explanation,
    "Suggested fix": triage?.fix,
    Trials: trials.total > 1 ? `${trials.passed} of ${trials.total} passed` : undefined,
    Route: path?.route?.join(" > "),
    Arguments: path?.arguments && JSON.stringify(path.arguments),
    Role: path?.role,
    "To close": path?.advice,
    "To settle": path?.config,
    Fixture: path?.fixture,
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
