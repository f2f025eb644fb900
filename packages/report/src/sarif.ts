// results.sarif: SARIF 2.1.0, within what GitHub code scanning accepts.
import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import type { Reporter, RunView } from "@trust-boundary/contract";
import type { Log, Notification, Result } from "sarif";
import { sarifLine, uriOf } from "./escape.ts";
import { FINDING_HELP } from "./finding-help.ts";
import { detailsOf, labelOf, nameOf, whyEmpty } from "./outcome-text.ts";
import { FailedOutcomes, type FindingGroup, type Outcome } from "./outcomes.ts";
import { sarifRules } from "./sarif-rules.ts";

const MAX_RESULTS = 25_000;
/** GitHub accepts 10 MB after gzip, and its upload action adds some data to the file. */
const MAX_BYTES = 9_000_000;

function resultOf(outcome: Outcome, { code, tool, messages }: FindingGroup): Result {
  const { id, location, baselineStatus, status } = outcome;
  const lines = [
    `${labelOf(outcome)} ${nameOf(outcome)}: ${messages.join(" ")}`,
    FINDING_HELP[code].why,
    ...detailsOf(outcome).map(([label, value]) => `${label}: ${value}`),
  ];
  const identity = createHash("sha256").update(JSON.stringify([id, code, tool]));
  const physicalLocation = { artifactLocation: { uri: uriOf(location.file) }, region: { startLine: location.line } };
  return {
    ruleId: code,
    level: "error",
    message: { text: lines.map(sarifLine).join("\n") },
    locations: [{ physicalLocation }],
    // GitHub tells alerts apart by this key. Its own hash of the line would be the same for all paths into one sink.
    partialFingerprints: { primaryLocationLineHash: `${identity.digest("hex").slice(0, 32)}:1` },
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
  };
}

function sarifText(run: RunView, results: Result[], kept: number, resultCount: number): string {
  const { total, pass, fail, inconclusive, error, versions } = run.summary;
  const empty = whyEmpty(run);
  const cut = `Only ${kept} of ${resultCount} results fit GitHub's limits. The rest are in verdicts.jsonl.`;
  const notices = [...(empty === undefined ? [] : [empty]), ...(kept < resultCount ? [cut] : [])];
  const toolExecutionNotifications = notices.map(
    (notice): Notification => ({ level: "error", message: { text: sarifLine(notice) } }),
  );
  const log: Log = {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: {
          driver: { name: "trust-boundary-eval", version: versions["trust-boundary-eval"], rules: sarifRules() },
        },
        invocations: [{ executionSuccessful: empty === undefined, toolExecutionNotifications }],
        properties: { total, pass, fail, inconclusive, error },
        results: results.slice(0, kept),
      },
    ],
  };
  return `${JSON.stringify(log, null, 2)}\n`;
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
      const results: Result[] = [];
      let resultCount = 0;
      for (const outcome of empty === undefined ? outcomes.mostUrgentFirst(run) : [emptyOutcome(empty)]) {
        resultCount += outcome.findingGroups.length;
        for (const group of outcome.findingGroups)
          if (results.length < MAX_RESULTS) results.push(resultOf(outcome, group));
      }
      for (let kept = results.length; ; kept = Math.floor(kept * 0.75)) {
        const text = sarifText(run, results, kept, resultCount);
        if (kept === 0 || fitsUploadLimit(text)) return yield text;
      }
    },
  };
}
