// results.sarif: SARIF 2.1.0, within what GitHub code scanning accepts.
import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { escapeHiddenInJson, type Reporter, type RunView } from "@trust-boundary/contract";
import type { Location, Log, Notification, Result } from "sarif";
import { sarifLine, uriOf } from "./core/escape.ts";
import { FINDING_HELP } from "./core/finding-help.ts";
import { detailsOf, labelOf, whyEmpty } from "./core/outcome-text.ts";
import { FailedOutcomes, type FindingGroup, type Outcome, rankOf } from "./core/outcomes.ts";
import { warningLines } from "./core/warnings.ts";
import { ruleOfEntry, sarifRules } from "./sarif-rules.ts";
import { helpOf, type ScanEntry, scanEntries } from "./scan/entries.ts";
import { scopeFacts } from "./scope.ts";

const MAX_RESULTS = 25_000;
/** Of the results that it accepts, GitHub shows only so many. */
const MAX_SHOWN = 5000;
/** GitHub accepts 10 MB after gzip, and its upload action adds some data to the file. */
const MAX_BYTES = 9_000_000;

function locationOf({ file, line }: { file: string; line: number }): Location {
  return { physicalLocation: { artifactLocation: { uri: uriOf(file) }, region: { startLine: line } } };
}

/** GitHub tells alerts apart by this key. Its own hash of the line would be the same for all alerts on that line. */
function fingerprintsOf(identity: string): Result["partialFingerprints"] {
  return { primaryLocationLineHash: `${createHash("sha256").update(identity).digest("hex").slice(0, 32)}:1` };
}

function resultOfEntry(entry: ScanEntry, { baseline, scan }: RunView): Result {
  const { kind, label, name, message, details, severity, standing, acceptance, configLocation, outcome } = entry;
  const guard = kind === "open" && standing !== "accepted" && scan?.advice ? ["To add the guard:", ...scan.advice] : [];
  const lines = [
    `${label} ${name}: ${message}`,
    helpOf(entry).why,
    ...details.map(([key, value]) => `${key}: ${value}`),
    ...entry.lines,
    ...guard,
  ];
  return {
    ruleId: ruleOfEntry(entry).id,
    level: standing === "accepted" ? "note" : "error",
    message: { text: lines.map(sarifLine).join("\n") },
    locations: [locationOf(entry.location)],
    ...(configLocation && { relatedLocations: [{ id: 1, ...locationOf(configLocation) }] }),
    partialFingerprints: fingerprintsOf(entry.identity),
    ...(baseline && { baselineState: standing ? "unchanged" : "new" }),
    ...(acceptance && { suppressions: [{ kind: "external", status: "accepted", justification: acceptance }] }),
    properties: { fixture_id: outcome?.id, status: outcome?.status, triage: outcome?.triage?.category, severity },
  };
}

function resultOf(outcome: Outcome, { code, tool, messages }: FindingGroup): Result {
  const { id, location, baselineStatus, status } = outcome;
  const lines = [
    `${labelOf(outcome)} ${id}: ${messages.join(" ")}`,
    FINDING_HELP[code].why,
    ...detailsOf(outcome).map(([label, value]) => `${label}: ${value}`),
  ];
  return {
    ruleId: code,
    level: "error",
    message: { text: lines.map(sarifLine).join("\n") },
    locations: [locationOf(location)],
    partialFingerprints: fingerprintsOf(JSON.stringify([id, code, tool])),
    ...(baselineStatus && { baselineState: baselineStatus === "known" ? "unchanged" : "new" }),
    properties: { fixture_id: id, status, triage: outcome.triage?.category },
  };
}

/** GitHub needs a location for each result, so a run with no case points at the config's default file name. */
function emptyOutcome(why: string): Outcome {
  return {
    id: "scan",
    location: { fixture_id: "scan", file: "trust-boundary.yaml", line: 1 },
    status: "inconclusive",
    findingGroups: [{ code: "NOTHING_CHECKED", messages: [why] }],
    trials: { total: 0, passed: 0 },
    milliseconds: 0,
  };
}

/** New findings come before known ones, and then violations first, so that no case's doubts push out another's violation. */
function worstFirst(outcomes: Iterable<Outcome>): { results: Result[]; count: number } {
  const byRank: Record<"new" | "known", [Outcome, FindingGroup][][]> = { new: [], known: [] };
  let count = 0;
  for (const outcome of outcomes)
    for (const group of outcome.findingGroups) {
      const ranks = byRank[outcome.baselineStatus === "known" ? "known" : "new"];
      const peers = ranks[rankOf(group)] ?? [];
      ranks[rankOf(group)] = peers;
      if (peers.length < MAX_RESULTS) peers.push([outcome, group]);
      count++;
    }
  const kept = [byRank.new, byRank.known].flatMap((ranks) => ranks.flat()).slice(0, MAX_RESULTS);
  return { results: kept.map(([outcome, group]) => resultOf(outcome, group)), count };
}

function sarifText(run: RunView, entries: ScanEntry[], results: Result[], kept: number, resultCount: number): string {
  const { total, pass, fail, inconclusive, error, versions } = run.summary;
  const empty = whyEmpty(run);
  const scope = Object.fromEntries(scopeFacts(run));
  const cut = `Only ${kept} of ${resultCount} results fit GitHub's limits. The rest are in verdicts.jsonl.`;
  const notices = [...(empty === undefined ? [] : [empty]), ...(kept < resultCount ? [cut] : [])];
  const toolExecutionNotifications = [
    ...notices.map((notice): Notification => ({ level: "error", message: { text: sarifLine(notice) } })),
    ...warningLines(run).map((line): Notification => ({ level: "warning", message: { text: sarifLine(line) } })),
  ];
  if (kept > MAX_SHOWN) {
    const text = `GitHub shows only ${MAX_SHOWN} of these ${kept} results. The worst come first.`;
    toolExecutionNotifications.push({ level: "warning", message: { text } });
  }
  const log: Log = {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: {
          driver: { name: "trust-boundary-eval", version: versions["trust-boundary-eval"], rules: sarifRules(entries) },
        },
        invocations: [{ executionSuccessful: empty === undefined, toolExecutionNotifications }],
        properties: { total, pass, fail, inconclusive, error, scope, accept: run.scan?.accept },
        results: results.slice(0, kept),
      },
    ],
  };
  return `${escapeHiddenInJson(JSON.stringify(log, null, 2))}\n`;
}

function fitsUploadLimit(text: string): boolean {
  return Buffer.byteLength(text) <= MAX_BYTES || gzipSync(text).length <= MAX_BYTES;
}

export function sarifReporter(): Reporter {
  const outcomes = new FailedOutcomes();
  return {
    file: "results.sarif",
    add: (view) => outcomes.add(view),
    *finish(run: RunView) {
      const empty = whyEmpty(run);
      const entries = run.scan ? scanEntries(run, outcomes.mostUrgentFirst(run), outcomes.configFile) : [];
      const cases = run.scan ? [] : outcomes.mostUrgentFirst(run);
      const ofCases = worstFirst(empty === undefined ? cases : [emptyOutcome(empty)]);
      const ofEntries = entries.slice(0, MAX_RESULTS).map((entry) => resultOfEntry(entry, run));
      const results = [...ofEntries, ...ofCases.results].slice(0, MAX_RESULTS);
      const resultCount = entries.length + ofCases.count;
      for (let kept = results.length; ; kept = Math.floor(kept * 0.75)) {
        const text = sarifText(run, entries, results, kept, resultCount);
        if (kept === 0 || fitsUploadLimit(text)) return yield text;
      }
    },
  };
}
