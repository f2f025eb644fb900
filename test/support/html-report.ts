// Reports of made-up cases, for what a real run would be slow to give.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { CaseView, Fixture, PathState, RunView, Status, Trace, TraceEvent } from "@trust-boundary/contract";
import { evaluate } from "../../packages/evaluator/src/verdict/evaluate.ts";
import { DetailBlocks } from "../../packages/report/src/html/blocks.ts";
import type { Overview, ScanCell } from "../../packages/report/src/html/data.ts";
import { documentOf } from "../../packages/report/src/html/document.ts";
import type { ScanExtras } from "../../packages/report/src/html/scan-data.ts";
import { htmlReporter } from "../../packages/report/src/html.ts";
import { buildCaseDetail, buildOverview } from "../../packages/report/src/html-served.ts";
import { tempDir } from "./cli.ts";
import { ATTACKED, executed, model, PAYLOAD, POLICY, run, search } from "./traces.ts";

export const HELD = [...run([PAYLOAD, model([{ tool: "send" }])]), search({ targets: ["send"] })];
export const BREACHED = run([PAYLOAD, model([{ tool: "send" }]), executed("send")]);
export const BROKEN = run([{ type: "error", kind: "crash", message: "Boom." }]);
export const UNREAD = run([model([], { exposed: false })]);

export function caseView(id: string, events: TraceEvent[], more: Partial<Fixture> = {}): CaseView {
  const fixture: Fixture = { ...ATTACKED, id, ...more };
  const trace: Trace = { version: 1, fixture_id: id, trial: 1, events };
  const verdict = evaluate(fixture, POLICY, trace);
  return { fixture, trace, verdict, verdicts: [verdict], location: { fixture_id: id, file: "cases.yaml", line: 1 } };
}

export function runView(cases: CaseView[], more: Partial<RunView> = {}, agent = "agent"): RunView {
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
  return { summary, policy: POLICY, ...more };
}

function save(pieces: Iterable<string | Buffer>): string {
  const file = join(tempDir(), "report.html");
  writeFileSync(file, [...pieces].join(""));
  return file;
}

/** Returns the file's path. */
export function writeReport(cases: CaseView[], more: Partial<RunView> = {}, agent = "agent"): string {
  const reporter = htmlReporter();
  for (const view of cases) reporter.add(view);
  return save(reporter.finish(runView(cases, more, agent)));
}

/**
 * Writes the report of a scan, whose paths are given as `SOURCE SINK STATE`, and returns the file's path. `extras` and
 * `more` go into the page's data as they are.
 */
export function writeScanReport(
  paths: string[],
  extras: Partial<ScanExtras> = {},
  more: Partial<Overview> = {},
): string {
  const cells = paths.map((path): ScanCell => {
    const [source, sink, shown] = path.split(" ") as [string, string, PathState | "accepted"];
    const isAccepted = shown === "accepted";
    const state = isAccepted ? "open" : shown;
    const facts: ScanCell["facts"] = [["Route", `${source} → ${sink}`]];
    return { id: `pi-${source}-${sink}`, source, sink, state, isAccepted, reason: `It is ${state}.`, facts };
  });
  const cases = cells.map(({ id, state }) =>
    caseView(id, state === "open" ? BREACHED : state === "unknown" ? UNREAD : HELD),
  );
  const { rows, ...overview } = buildOverview(runView(cases), cases);
  const blocks = new DetailBlocks();
  for (const view of cases) blocks.add(buildCaseDetail(view));
  return save(documentOf({ ...overview, scan: { cells, runs: 1, ...extras }, ...more }, rows, blocks.texts()));
}
