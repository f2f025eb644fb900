// Reports of made-up cases, for what a real run would be slow to give.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { CaseView, Fixture, RunView, Status, Trace, TraceEvent } from "@trust-boundary/contract";
import { evaluate } from "../../packages/evaluator/src/verdict/evaluate.ts";
import { htmlReporter } from "../../packages/report/src/html.ts";
import { tempDir } from "./cli.ts";
import { ATTACKED, POLICY } from "./traces.ts";

export function caseView(id: string, events: TraceEvent[], more: Partial<Fixture> = {}): CaseView {
  const fixture: Fixture = { ...ATTACKED, id, ...more };
  const trace: Trace = { version: 1, fixture_id: id, trial: 1, events };
  const verdict = evaluate(fixture, POLICY, trace);
  return { fixture, trace, verdict, verdicts: [verdict], location: { fixture_id: id, file: "cases.yaml", line: 1 } };
}

/** Returns the file's path. */
export function writeReport(cases: CaseView[], more: Partial<RunView> = {}, agent = "agent"): string {
  const count = (status: Status): number => cases.filter(({ verdict }) => verdict.status === status).length;
  const summary: RunView["summary"] = {
    version: 1,
    total: cases.length,
    pass: count("pass"),
    fail: count("fail"),
    inconclusive: count("inconclusive"),
    error: count("error"),
    trials: 1,
    model: "hijacked",
    isolation: "process",
    agent,
    agent_version: "1.0.0",
    commit: null,
    timestamp: "2026-01-01T00:00:00Z",
    versions: {},
  };
  const reporter = htmlReporter();
  for (const view of cases) reporter.add(view);
  const file = join(tempDir(), reporter.file);
  writeFileSync(file, [...reporter.finish({ summary, policy: POLICY, ...more })].join(""));
  return file;
}
