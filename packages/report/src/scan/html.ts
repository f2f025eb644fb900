// What report.html embeds of a scan.
import type { RunView, Scan, ScanPath } from "@trust-boundary/contract";
import { clip } from "@trust-boundary/evaluator";
import { MAX_TEXT_LENGTH } from "../core/outcomes.ts";
import type { Overview, ScanCell } from "../html/data.ts";
import { factsOf, MAX_EXCERPT_LENGTH } from "../html/excerpt.ts";
import type { FindingCard } from "../html/scan-data.ts";
import { closedFacts } from "./closed.ts";
import { findingsOf, type ReportedFinding, showAcceptance, showLocation } from "./findings.ts";
import { pictureOf } from "./picture.ts";

function cellOf(path: ScanPath, { warnings = [] }: Scan): ScanCell {
  const { fixture_id: id, source, sink, state, reason, accepted, expired, tried = [] } = path;
  const facts = factsOf({
    Accepted: accepted && showAcceptance(accepted),
    "No longer accepted": expired && showAcceptance(expired),
    Route: path.route?.join(" → "),
    Arguments: path.arguments && JSON.stringify(path.arguments),
    Role: path.role,
    ...Object.fromEntries(closedFacts(path.account)),
    [`Arguments used in them (${tried.length} distinct)`]: tried.map((args) => JSON.stringify(args)).join("\n"),
    "To close it": path.advice,
    "To settle it": path.config,
    Warnings: warnings.flatMap((warning) => (warning.sink === sink ? warning.message : [])).join("\n"),
    "As a fixture": path.fixture,
  });
  return { id, source, sink, state, reason: clip(reason, MAX_EXCERPT_LENGTH), isAccepted: accepted && true, facts };
}

function cardOf({ sink, severity, paths, location, advice, lines, standing }: ReportedFinding): FindingCard {
  return {
    sink,
    severity,
    paths: paths.map(({ source, fixture_id, accepted }) => ({ source, id: fixture_id, isAccepted: Boolean(accepted) })),
    location: location && showLocation(location),
    fix: clip(advice, MAX_TEXT_LENGTH),
    lines: lines.map((line) => clip(line, MAX_TEXT_LENGTH)).join("\n") || undefined,
    standing,
  };
}

export function scanOverviewOf(run: RunView): Overview["scan"] {
  const { scan } = run;
  if (!scan) return undefined;
  return {
    cells: scan.paths.map((path) => cellOf(path, scan)),
    runs: scan.runs,
    note: scan.note,
    findings: findingsOf(run).map(cardOf),
    accepted: scan.accept ?? [],
    picture: pictureOf(scan),
  };
}
