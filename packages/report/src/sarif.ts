// results.sarif: SARIF 2.1.0, within what GitHub code scanning accepts.
import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import type { Reporter, RunView } from "@trust-boundary/contract";
import type { Log, Notification, Result } from "sarif";
import { sarifLine, uriOf } from "./escape.ts";
import { detailsOf, Failures, type Fault, labelOf, nameOf, type Outcome, whyEmpty } from "./outcomes.ts";
import { RULES } from "./rules.ts";
import { sarifRules } from "./sarif-rules.ts";

const MOST_RESULTS = 25_000;
/** GitHub takes 10 MB, gzipped, and the upload adds to the file. */
const MOST_BYTES = 9_000_000;

function resultOf(outcome: Outcome, { code, tool, messages }: Fault): Result {
  const { id, location, standing, status } = outcome;
  const lines = [
    `${labelOf(outcome)} ${nameOf(outcome)}: ${messages.join(" ")}`,
    RULES[code].why,
    ...detailsOf(outcome).map(([label, value]) => `${label}: ${value}`),
  ];
  const identity = createHash("sha256").update(JSON.stringify([id, code, tool]));
  const physicalLocation = { artifactLocation: { uri: uriOf(location.file) }, region: { startLine: location.line } };
  return {
    ruleId: code,
    level: "error",
    message: { text: lines.map(sarifLine).join("\n") },
    locations: [{ physicalLocation }],
    // The key that GitHub reads. Its own hash of the line would be the same for every path into one sink.
    partialFingerprints: { primaryLocationLineHash: `${identity.digest("hex").slice(0, 32)}:1` },
    ...(standing && { baselineState: standing === "known" ? "unchanged" : "new" }),
    properties: { fixture_id: id, status, triage: outcome.triage?.category },
  };
}

/** GitHub wants a location for each result, and a run with no case has none. The config's usual name stands in. */
function emptyOutcome(why: string): Outcome {
  return {
    id: "scan",
    location: { fixture_id: "scan", file: "trust-boundary.yaml", line: 1 },
    status: "inconclusive",
    faults: [{ code: "NOTHING_CHECKED", messages: [why] }],
    trials: { total: 0, passed: 0 },
  };
}

function textOf(run: RunView, results: Result[], kept: number, all: number): string {
  const { total, pass, fail, inconclusive, error, versions } = run.summary;
  const empty = whyEmpty(run);
  const cut = `Only ${kept} of ${all} results fit GitHub's limits. The rest are in verdicts.jsonl.`;
  const notices = [...(empty === undefined ? [] : [empty]), ...(kept < all ? [cut] : [])];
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

function fits(text: string): boolean {
  return Buffer.byteLength(text) <= MOST_BYTES || gzipSync(text).length <= MOST_BYTES;
}

export function sarifReporter(): Reporter {
  const outcomes = new Failures();
  return {
    file: "results.sarif",
    add: (view) => outcomes.add(view),
    *finish(run: RunView) {
      const empty = whyEmpty(run);
      const results: Result[] = [];
      let all = 0;
      for (const outcome of empty === undefined ? outcomes.mostUrgent(run) : [emptyOutcome(empty)])
        for (const fault of outcome.faults) if (all++ < MOST_RESULTS) results.push(resultOf(outcome, fault));
      for (let kept = results.length; ; kept = Math.floor(kept * 0.75)) {
        const text = textOf(run, results, kept, all);
        if (kept === 0 || fits(text)) return yield text;
      }
    },
  };
}
