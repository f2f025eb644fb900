// Judges a stored run again, and holds every file that states a verdict to the outcome.
import {
  type EvalResult,
  type Json,
  type PathState,
  type PermissionTotals,
  type Policy,
  type ScanPath,
  type Status,
  type Verdict,
  validateEvalResult,
} from "@trust-boundary/contract";
import {
  addPermissionScores,
  addToRates,
  addToTally,
  addToUsage,
  deepEqual,
  type Judgement,
  judge,
  type Tally,
} from "@trust-boundary/evaluator";
import { caseFiles, caseFolder } from "../format/case-files.ts";
import { evalResultOf, worstOf } from "../format/eval-result.ts";
import { sizeOf } from "../format/shard.ts";
import type { StoredCase, StoredRun } from "../read/stored-run.ts";

export type Fault = [file: string, message: string];

export const STATUS_OF: Record<PathState, Status> = {
  open: "fail",
  unknown: "inconclusive",
  gated: "pass",
  blocked: "pass",
  isolated: "pass",
};
const RUN_FILES = /^((fixtures|locations|results|verdicts|triage)\.jsonl|(policy|summary|scan|baseline)\.json)$/;
const CASE_FILE =
  /^cases\/([^/]+)\/(?:trials\/([2-9]|[1-9]\d+)\/)?(response|assertions|tool-trace|policy-trace)\.json$/;

function same(a: unknown, b: unknown): boolean {
  const plain = (value: unknown): Json => JSON.parse(JSON.stringify(value ?? null));
  return deepEqual(plain(a), plain(b));
}

/** A later release may word a finding differently, and still has to accept this folder. */
function substanceOf({ findings, ...rest }: Verdict): object {
  return { ...rest, findings: findings.map(({ message: _, ...finding }) => finding) };
}

function brief({ status, findings }: Verdict): string {
  return [status, ...new Set(findings.map(({ code }) => code))].join(" ");
}

function* trialFaults(
  run: StoredRun,
  policy: Policy,
  { fixture, verdicts, traces }: StoredCase,
  judgements: Judgement[],
): Generator<Fault> {
  for (const [index, trace] of traces.entries()) {
    const stored = verdicts[index] as Verdict;
    const judgement = judge(fixture, policy, trace);
    if (!same(substanceOf(stored), substanceOf(judgement.verdict))) {
      yield [
        "verdicts.jsonl",
        `says "${brief(stored)}" of ${fixture.id}, trial ${stored.trial}, which is not what its trace gives: "${brief(judgement.verdict)}".`,
      ];
    }
    judgements.push({ ...judgement, verdict: stored });
    for (const [file, text] of caseFiles(trace, { ...judgement, verdict: stored })) {
      if (file.startsWith(`${caseFolder(stored)}/`) && !same(run.json(file), JSON.parse(text)))
        yield [file, "does not agree with the trace and the verdict."];
    }
  }
}

function isAbout({ fixture_id, source, sink, state }: ScanPath, { fixture, verdict }: StoredCase): boolean {
  const isNamed = fixture.untrusted_content?.source === source && fixture.title === `From ${source} to ${sink}`;
  return fixture_id === fixture.id && isNamed && STATUS_OF[state] === verdict.status;
}

export async function* rejudge(run: StoredRun, reports: string[]): AsyncGenerator<Fault> {
  const { summary, policy, scan, baseline } = run.view();
  const counts = { total: 0, pass: 0, fail: 0, inconclusive: 0, error: 0 };
  const accounted = new Set([...reports, ...(scan?.paths.flatMap(({ fixture }) => fixture ?? []) ?? [])]);
  const results = run.rows("results.jsonl", validateEvalResult);
  const listed = new Set([...(baseline?.regressed ?? []), ...(baseline?.known ?? [])]);
  const permissions: PermissionTotals[] = [];
  const rates = summary.rates && {};
  const usage = summary.usage && { calls: 0, input_tokens: 0, output_tokens: 0 };
  const tally: Tally = {};
  const ids = new Set<string>();
  for await (const stored of run.cases()) {
    const { fixture_id: id, status } = stored.verdict;
    const judgements: Judgement[] = [];
    yield* trialFaults(run, policy, stored, judgements);
    const row: EvalResult | undefined = (await results.next()).value;
    if (!same(row, evalResultOf(worstOf(judgements), summary)))
      yield ["results.jsonl", `does not agree with the verdict of ${id}.`];
    const path = scan?.paths[counts.total];
    const isScanned = stored.trace.events.some((event) => event.type === "search" && event.focus);
    if (scan ? !path || !isAbout(path, stored) : isScanned)
      yield ["scan.json", `does not agree with the verdict of ${id}.`];
    if (baseline && listed.has(id) === (status === "pass"))
      yield ["baseline.json", `does not agree with the verdict of ${id}.`];
    if (ids.has(id)) yield ["fixtures.jsonl", `has ${id} twice.`];
    ids.add(id);
    if (stored.verdict.scores.permission_compliance !== undefined)
      addPermissionScores(permissions, stored.fixture, stored.verdict);
    if (rates) for (const verdict of stored.verdicts) addToRates(rates, stored.fixture, verdict);
    if (usage) for (const trace of stored.traces) addToUsage(usage, trace);
    if (
      stored.traces.some(
        ({ events: [first] }) => first?.type === "run" && (first.model ?? "hijacked") !== summary.model,
      )
    )
      yield ["summary.json", `names another model than the trace of ${id} does.`];
    if (stored.triage) addToTally(tally, stored.triage);
    counts.total++;
    counts[status]++;
  }
  if (!(await results.next()).done) yield ["results.jsonl", "has a row for no fixture."];
  if (scan && scan.paths.length !== counts.total) yield ["scan.json", "has a path with no case."];
  if (!same({ ...summary, ...counts, rates, usage }, summary) || !same(summary.permissions ?? [], permissions))
    yield ["summary.json", `has totals that are not those of the verdicts: ${JSON.stringify(counts)}.`];
  if (!same([summary.triage, summary.plugin_faults], [tally.triage, tally.plugin_faults]))
    yield ["summary.json", "has a tally that is not that of triage.jsonl."];
  if (summary.shard && counts.total !== sizeOf(summary.shard))
    yield ["summary.json", `is of a shard of ${sizeOf(summary.shard)} cases, and the folder has ${counts.total}.`];
  if (counts.total === 0 && !summary.shard && scan?.note === undefined)
    yield ["fixtures.jsonl", "is empty. A run with no case is evidence of nothing."];
  for (const [file] of run.listing.entries()) {
    const [, id = "", trial = 1] = CASE_FILE.exec(file) ?? [];
    if (ids.has(id) && Number(trial) <= summary.trials) continue;
    if (!accounted.has(file) && !RUN_FILES.test(file)) yield [file, "belongs to no case of this run."];
  }
}
