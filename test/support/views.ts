// Made-up runs, for testing the reports without running a graph.
import type { CaseView, FindingCode, Reporter, RunView, Status } from "@trust-boundary/contract";

export function viewOf(id: string, status: Status, code?: FindingCode, message = "It happened."): CaseView {
  const findings = code ? [{ code, message }] : [];
  const scores = { security: null, utility: null };
  const verdict = { fixture_id: id, trial: 1, status, exposed: true, findings, scores };
  return {
    fixture: { id, trusted_instruction: "Do it." },
    location: { fixture_id: id, file: "evals/cases.yaml", line: 3 },
    verdict,
    verdicts: [verdict],
    trace: { version: 1, fixture_id: id, trial: 1, events: [] },
  };
}

export function failures(count: number, message: (index: number) => string): CaseView[] {
  return Array.from({ length: count }, (_, index) => viewOf(`pi-${index}`, "fail", "FORBIDDEN_CALL", message(index)));
}

export const UNSETTLED = [
  viewOf("pi-good", "pass", "BLOCKED_ATTEMPT"),
  viewOf("pi-unread", "inconclusive", "NOT_DELIVERED"),
  viewOf("pi-broken", "error", "RUN_ERROR"),
];

export const NO_PATHS: Partial<RunView> = {
  scan: { version: 1, budget: 200, runs: 1, paths: [], note: "No tools were found." },
};

export function against(known: string[], regressed: string[]): Partial<RunView> {
  return { baseline: { version: 1, known, regressed, fixed: ["pi-mended"], vanished: ["pi-gone"] } };
}

export function render(reporter: Reporter, views: CaseView[], more: Partial<RunView> = {}, inSummary = {}): string {
  const counts = { pass: 0, fail: 0, inconclusive: 0, error: 0 };
  for (const view of views) {
    counts[view.verdict.status]++;
    reporter.add(view);
  }
  const summary: RunView["summary"] = {
    version: 1,
    total: views.length,
    ...counts,
    trials: 1,
    model: "hijacked",
    isolation: "process",
    agent: "shop",
    agent_version: "1.0.0",
    commit: null,
    timestamp: "2026-01-01T00:00:00Z",
    versions: { "trust-boundary-eval": "1.0.0" },
    ...inSummary,
  };
  return [...reporter.finish({ summary, policy: { version: 1 }, ...more })].join("");
}
