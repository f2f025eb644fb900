// What report.html embeds of a scan.
import type { JsonObject, RunView, Scan, ScanPath } from "@trust-boundary/contract";
import { clip } from "@trust-boundary/evaluator";
import { MAX_TEXT_LENGTH } from "../core/outcomes.ts";
import type { Overview, ScanCell } from "../html/data.ts";
import { factsOf, MAX_EXCERPT_LENGTH } from "../html/excerpt.ts";
import type { ClosedSink, FindingCard } from "../html/scan-data.ts";
import { closedFacts, closedGroups, showStopped } from "./closed.ts";
import { findingsOf, type ReportedFinding, showAcceptance, showLocation } from "./findings.ts";
import { pictureOf } from "./picture.ts";

const MAX_ARGUMENTS = 5;
const MAX_ARGUMENTS_LENGTH = 110;

/** The first few, each clipped by itself, so that none is cut off by the length of the others. */
function someOf(all: JsonObject[]): string {
  const shown = all.slice(0, MAX_ARGUMENTS).map((args) => clip(JSON.stringify(args), MAX_ARGUMENTS_LENGTH));
  return [...shown, ...(all.length > shown.length ? [`and ${all.length - shown.length} more, in scan.json`] : [])].join(
    "\n",
  );
}

function cellOf(path: ScanPath, { warnings = [] }: Scan): ScanCell {
  const { fixture_id: id, source, sink, state, reason, accepted, expired, tried = [] } = path;
  const facts = factsOf({
    Accepted: accepted && showAcceptance(accepted),
    "No longer accepted": expired && showAcceptance(expired),
    Route: path.route?.join(" → "),
    Arguments: path.arguments && JSON.stringify(path.arguments),
    Role: path.role,
    ...Object.fromEntries(closedFacts(path.account)),
    [`Arguments used in them (${tried.length} distinct)`]: someOf(tried),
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

function closedSinkOf(group: [ScanPath, ...ScanPath[]]): ClosedSink {
  const [{ sink, state, reason, fixture_id: id }] = group;
  return { sink, state, why: clip(showStopped(group) ?? reason, MAX_EXCERPT_LENGTH), id, paths: group.length };
}

export function scanOverviewOf(run: RunView): Overview["scan"] {
  const { scan } = run;
  if (!scan) return undefined;
  return {
    cells: scan.paths.map((path) => cellOf(path, scan)),
    runs: scan.runs,
    note: scan.note,
    findings: findingsOf(run).map(cardOf),
    guard: scan.advice?.join("\n"),
    closed: closedGroups(scan.paths).map(closedSinkOf),
    warnings: (scan.warnings ?? []).map(({ sink, message }) => [sink, clip(message, MAX_TEXT_LENGTH)]),
    accepted: scan.accept ?? [],
    picture: pictureOf(scan),
  };
}
