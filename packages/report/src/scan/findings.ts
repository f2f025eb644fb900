// A scan's findings, as every report shows them.
import type { Acceptance, RunView, Scan, ScanFinding, ScanPath } from "@trust-boundary/contract";
import { groupBy } from "@trust-boundary/evaluator";

export interface ReportedFinding extends Pick<ScanFinding, "sink" | "severity" | "location" | "accepted"> {
  /** What to do, in words. */
  advice: string;
  /** The config or the code to add. */
  lines: string[];
  /** The open paths to the sink. Those that set the exit code come first. */
  paths: [ScanPath, ...ScanPath[]];
  /** Set if the finding sets no exit code. */
  standing?: "accepted" | "known";
}

type ScanView = Pick<RunView, "scan" | "baseline">;

/** A run folder that has only paths gets a finding for each of their sinks, all of one severity. */
function storedFindings({ findings, paths }: Scan): Omit<ScanFinding, "sources">[] {
  if (findings) return findings;
  const open = paths.filter(({ state }) => state === "open");
  return [...groupBy(open, ({ sink }) => sink)].map(([sink, [path]]) => ({
    sink,
    severity: "high",
    fix: path?.advice ?? "",
  }));
}

/** Worst first, except that those which set no exit code come last. */
export function findingsOf({ scan, baseline }: ScanView): ReportedFinding[] {
  if (!scan) return [];
  const known = new Set(baseline?.known);
  const excuse = ({ accepted, fixture_id }: ScanPath): number => (accepted ? 2 : Number(known.has(fixture_id)));
  const open = groupBy(
    scan.paths.filter(({ state }) => state === "open").sort((a, b) => excuse(a) - excuse(b)),
    ({ sink }) => sink,
  );
  return storedFindings(scan)
    .flatMap(({ sink, severity, location, accepted, fix }): ReportedFinding[] => {
      const [first, ...rest] = open.get(sink) ?? [];
      if (!first) return [];
      const [advice = "", ...lines] = fix.split("\n");
      const standing = ([undefined, "known", "accepted"] as const)[excuse(first)];
      return [{ sink, severity, location, accepted, advice, lines, paths: [first, ...rest], standing }];
    })
    .sort((a, b) => excuse(a.paths[0]) - excuse(b.paths[0]));
}

/** The unknown paths, in groups that have one reason and one line to settle them. New ones come first. */
export function unknownGroups({ scan, baseline }: ScanView): { paths: [ScanPath, ...ScanPath[]]; isKnown: boolean }[] {
  const known = new Set(baseline?.known);
  const unknown = (scan?.paths ?? []).filter(({ state }) => state === "unknown");
  const groups = groupBy(unknown, (path) => JSON.stringify([path.reason, path.config, known.has(path.fixture_id)]));
  return ([...groups.values()] as [ScanPath, ...ScanPath[]][])
    .map((paths) => ({ paths, isKnown: known.has(paths[0].fixture_id) }))
    .sort((a, b) => Number(a.isKnown) - Number(b.isKnown));
}

export function namesOf(paths: ScanPath[], side: "source" | "sink"): string[] {
  return [...new Set(paths.map((path) => path[side]))];
}

export function showLocation({ file, line }: { file: string; line: number }): string {
  return `${file}:${line}`;
}

export function showAcceptance({ owner, until, reason }: Acceptance): string {
  return `by ${owner} until ${until}: ${reason}`;
}

/** One line for each of the config's accepted risks. */
export function acceptedLines({ scan }: ScanView): string[] {
  return (scan?.accept ?? []).map(
    (entry) => `${entry.source ?? "any source"} -> ${entry.sink} (${entry.status}), ${showAcceptance(entry)}`,
  );
}

/** One line for each way in which the policy is weaker than the baseline's. */
export function weakenedLines({ baseline }: Pick<RunView, "baseline">): string[] {
  return (baseline?.weakened ?? []).map(({ setting, before, after }) => `${setting}: ${before} -> ${after}`);
}
