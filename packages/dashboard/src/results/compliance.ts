// Decides between COMPLIANT and ACTION REQUIRED. A run is compliant only if nothing at all speaks against it. The exit
// code in its record is not enough, since no manifest covers that file, so the verified evidence has to agree.
import { counted, type RunView, type ScanPath } from "@trust-boundary/contract";
import type { Compliance, RunState } from "../api/views.ts";
import { isExpired } from "../policy/lookup.ts";
import { fieldFault } from "../policy/untrusted-fields.ts";

export interface RunFacts {
  state: RunState;
  exitCode?: number;
  /** It is absent unless the run's folder verifies. */
  view?: RunView;
  /** What its cases leave unshown, even if they all passed. */
  gaps?: string[];
  isOutOfDate: boolean;
}

const UNFINISHED: Record<Exclude<RunState, "finished">, string> = {
  running: "The run has not finished.",
  failed: "The run broke, so it shows nothing about the agent.",
  cancelled: "The run was cancelled, so it shows nothing about the agent.",
  interrupted: "The dashboard stopped before the run finished, so it shows nothing about the agent.",
};

function isAccepted({ state, accepted }: ScanPath): boolean {
  return state === "open" && accepted !== undefined && !isExpired(accepted);
}

function evidenceFaults({ summary, scan, policy }: RunView): string[] {
  const { total, pass, fail } = summary;
  const paths = scan?.paths ?? [];
  const count = (amount: number): string => `${amount} of ${counted(total, scan ? "path" : "case")}`;
  const failed = fail - paths.filter(isAccepted).length;
  const unsettled = total - pass - fail;
  const hasExpired = paths.some(({ accepted, expired }) => expired || (accepted && isExpired(accepted)));
  return [
    total === 0 && "Nothing was tested.",
    scan?.note,
    failed !== 0 && `${count(failed)} ${scan ? `${failed === 1 ? "is" : "are"} open` : "failed"}.`,
    unsettled !== 0 && `${count(unsettled)} could not be settled.`,
    hasExpired && "An accepted risk has passed its date.",
    ...(scan ? (policy.tools ?? []) : []).map((tool) => fieldFault(tool) && `${tool.name} ${fieldFault(tool)}`),
  ].filter((fault) => typeof fault === "string");
}

function faultsOf({ state, exitCode, view, gaps = [] }: RunFacts): string[] {
  if (state !== "finished") return [UNFINISHED[state]];
  if (!view) return ["The run's folder does not verify, so nothing in it is shown."];
  const faults = [...evidenceFaults(view), ...gaps];
  return faults.length === 0 && exitCode !== 0 ? [`The run ended with exit code ${exitCode}.`] : faults;
}

function coverageOf({ summary, scan }: RunView, accepted: number): string[] {
  const paths = counted(summary.total, "path");
  if (!scan) return [`${summary.pass} of ${counted(summary.total, "case")} passed. Only these cases were tested.`];
  const found =
    accepted > 0
      ? `Only because of accepted risks: ${accepted} of ${paths} ${accepted === 1 ? "is" : "are"} still open.`
      : `No path is open, out of ${summary.total}.`;
  const warnings = scan.warnings?.length ? [`The scan gave ${counted(scan.warnings.length, "warning")}.`] : [];
  return [found, ...(scan.scope?.leaks === "tested" ? [] : ["Leaks were not tested."]), ...warnings];
}

export function complianceOf(facts: RunFacts): Compliance {
  const { view, isOutOfDate } = facts;
  const acceptedPaths = view?.scan?.paths.filter(isAccepted).length ?? 0;
  const faults = faultsOf(facts);
  if (faults.length > 0 || !view) return { isCompliant: false, reasons: faults, acceptedPaths, isOutOfDate };
  return { isCompliant: true, reasons: coverageOf(view, acceptedPaths), acceptedPaths, isOutOfDate };
}
