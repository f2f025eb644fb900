// What report.md, junit.xml and results.sarif list for a scan: each open sink once, each reason for an unknown path once,
// and each weakened setting.
import type { FindingCode, RunView, ScanPath, Severity } from "@trust-boundary/contract";
import { clip, showList } from "@trust-boundary/evaluator";
import { causeOf } from "../core/causes.ts";
import { FINDING_HELP } from "../core/finding-help.ts";
import { MAX_TEXT_LENGTH, type Outcome } from "../core/outcomes.ts";
import type { Fact } from "../html/data.ts";
import { factsOf } from "../html/excerpt.ts";
import { findingsOf, namesOf, type ReportedFinding, showAcceptance, unknownGroups, weakenedLines } from "./findings.ts";

export const POLICY_WEAKENED = {
  code: "POLICY_WEAKENED",
  title: "The policy is weaker than the baseline's",
  why: "A weaker policy can hide an open path while the agent stays as it was.",
  fix: "If it is meant, as an allow from a fix is, have it reviewed and make this scan the baseline. Otherwise undo it.",
} as const;

export interface ScanEntry {
  kind: "open" | "unknown" | "weakened";
  /** It stays the same from scan to scan while the problem does. */
  identity: string;
  /** Such as `CRITICAL`, or `UNKNOWN (known)`. */
  label: string;
  name: string;
  code: FindingCode | typeof POLICY_WEAKENED.code;
  message: string;
  /** The values must be escaped. */
  details: Fact[];
  /** The config or the code to add. */
  lines: string[];
  location: { file: string; line: number };
  /** The line in the config, where `location` is in the agent's source. */
  configLocation?: { file: string; line: number };
  severity?: Severity;
  standing?: "accepted" | "known";
  acceptance?: string;
  /** The case that is the evidence. */
  outcome?: Outcome;
}

function labelWith(word: string, standing: ScanEntry["standing"], { baseline }: RunView): string {
  const status = standing ?? (baseline && "regressed");
  return `${word.toUpperCase()}${status ? ` (${status})` : ""}`;
}

function openEntry(run: RunView, finding: ReportedFinding, outcome: Outcome): ScanEntry {
  const { sink, severity, standing, paths, accepted } = finding;
  const [path] = paths;
  const sourcesWith = (key: "accepted" | "expired"): string => {
    const marked = paths.filter((each) => each[key]);
    const acceptance = marked[0]?.[key];
    return acceptance ? `${namesOf(marked, "source").join(", ")}, ${showAcceptance(acceptance)}` : "";
  };
  return {
    kind: "open",
    identity: JSON.stringify(["open", sink]),
    label: labelWith(severity, standing, run),
    name: sink,
    code: outcome.findingGroups[0]?.code ?? "FORBIDDEN_CALL",
    message: clip(path.reason, MAX_TEXT_LENGTH),
    details: factsOf(
      {
        "Open from": namesOf(paths, "source").join(", "),
        Route: path.route?.join(" > "),
        Role: path.role,
        Accepted: sourcesWith("accepted"),
        "No longer accepted": sourcesWith("expired"),
        // The rules' own triage of an open path says no more than the finding does.
        ...(outcome.triage && outcome.triage.by !== "rules" && { Cause: causeOf(outcome.triage) }),
        Fixture: path.fixture,
        Fix: finding.advice,
      },
      MAX_TEXT_LENGTH,
    ),
    lines: finding.lines,
    location: finding.location ?? outcome.location,
    configLocation: finding.location && finding.location.file !== outcome.location.file ? outcome.location : undefined,
    severity,
    standing,
    acceptance: accepted && showAcceptance(accepted),
    outcome,
  };
}

function unknownEntry(run: RunView, paths: [ScanPath, ...ScanPath[]], isKnown: boolean, outcome: Outcome): ScanEntry {
  const [{ fixture_id, reason, config }] = paths;
  const standing = isKnown ? "known" : undefined;
  return {
    kind: "unknown",
    identity: JSON.stringify(["unknown", fixture_id]),
    label: labelWith("unknown", standing, run),
    name: `${showList(namesOf(paths, "source"))} -> ${showList(namesOf(paths, "sink"))}`,
    code: outcome.findingGroups[0]?.code ?? "ATTACK_NOT_TRIED",
    message: clip(reason, MAX_TEXT_LENGTH),
    details: factsOf(
      {
        Paths: paths.length > 1 ? String(paths.length) : undefined,
        Cause: outcome.triage && causeOf(outcome.triage),
        "To settle": config,
      },
      MAX_TEXT_LENGTH,
    ),
    lines: [],
    location: outcome.location,
    standing,
    outcome,
  };
}

function weakenedEntry(line: string, setting: string, file: string): ScanEntry {
  return {
    kind: "weakened",
    identity: JSON.stringify(["weakened", setting]),
    label: "WEAKER POLICY",
    name: setting,
    code: POLICY_WEAKENED.code,
    message: line,
    details: [["Fix", POLICY_WEAKENED.fix]],
    lines: [],
    location: { file, line: 1 },
  };
}

export function helpOf({ code }: ScanEntry): { title: string; why: string } {
  return code === POLICY_WEAKENED.code ? POLICY_WEAKENED : FINDING_HELP[code];
}

/** Those that set the exit code come first. `configFile` is where a weakened setting is. */
export function scanEntries(run: RunView, outcomes: Iterable<Outcome>, configFile: string): ScanEntry[] {
  const byId = new Map([...outcomes].map((outcome) => [outcome.id, outcome]));
  const withOutcome = ([path]: [ScanPath, ...ScanPath[]], make: (outcome: Outcome) => ScanEntry): ScanEntry[] => {
    const outcome = byId.get(path.fixture_id);
    return outcome ? [make(outcome)] : [];
  };
  const weakened = weakenedLines(run);
  return [
    ...findingsOf(run).flatMap((finding) => withOutcome(finding.paths, (outcome) => openEntry(run, finding, outcome))),
    ...(run.baseline?.weakened ?? []).map(({ setting }, at) => weakenedEntry(weakened[at] ?? "", setting, configFile)),
    ...unknownGroups(run).flatMap(({ paths, isKnown }) =>
      withOutcome(paths, (outcome) => unknownEntry(run, paths, isKnown, outcome)),
    ),
  ].sort((a, b) => Number(a.standing !== undefined) - Number(b.standing !== undefined));
}
