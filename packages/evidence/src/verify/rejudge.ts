// Judges a stored run again, and checks every file that states a verdict against the result.
import {
  type EvalResult,
  type Finding,
  type Json,
  type PathState,
  type PermissionTotals,
  type ScanPath,
  type Status,
  type Summary,
  type Trace,
  type Verdict,
  validateEvalResult,
} from "@trust-boundary/contract";
import {
  addPermissionScores,
  addToRates,
  addToScoreTotals,
  addToTriageTotals,
  addToUsage,
  deepEqual,
  evaluate,
  isAboutSink,
  isObject,
  type Judgement,
  judge,
  RULES_REVISION,
  sinkLabel,
  sinkOfPath,
  statesOf,
  type TriageTotals,
} from "@trust-boundary/evaluator";
import { caseFiles, caseFolder } from "../format/case-files.ts";
import { actionItems, evalResultOf, type ResultItem, violationItems, worstOf } from "../format/eval-result.ts";
import { shardSize } from "../format/shard.ts";
import type { StoredRun } from "../read/stored-run.ts";
import { findingProblems } from "./findings.ts";

export type FileProblem = [file: string, message: string];

export const STATUS_OF_PATH: Record<PathState, Status> = {
  open: "fail",
  unknown: "inconclusive",
  gated: "pass",
  blocked: "pass",
  allowed: "pass",
  isolated: "pass",
};
const RUN_FILES = /^((fixtures|locations|results|verdicts|triage)\.jsonl|(policy|summary|scan|baseline)\.json)$/;
const CASE_FILE =
  /^cases\/([^/]+)\/(?:trials\/([2-9]|[1-9]\d+)\/)?(response|assertions|tool-trace|policy-trace)\.json$/;

function isSameJson(a: unknown, b: unknown): boolean {
  const plain = (value: unknown): Json => JSON.parse(JSON.stringify(value ?? null));
  return deepEqual(plain(a), plain(b));
}

/** A verdict that the latest rules would not give. Each side is a status followed by the findings' codes. */
export interface RuleChange {
  fixture_id: string;
  trial: number;
  stored: string[];
  latest: string[];
}

/** Leaves keys out of the findings of a verdict, or of a file that holds one. Any other value is returned as it is. */
function omitFromFindings(value: unknown, ...keys: (keyof Finding)[]): unknown {
  if (!isObject(value) || !Array.isArray(value.findings)) return value;
  const omitted = Object.fromEntries(keys.map((key) => [key, undefined]));
  return { ...value, findings: value.findings.map((finding) => ({ ...Object(finding), ...omitted })) };
}

/** Messages are not compared, since a later release may reword them. Revision 1 stored no subjects. */
function agrees(stored: unknown, computed: unknown, rules: number): boolean {
  const expected = rules === 1 ? omitFromFindings(computed, "subject") : computed;
  return isSameJson(omitFromFindings(stored, "message"), omitFromFindings(expected, "message"));
}

function outline({ status, findings }: Verdict): string[] {
  return [status, ...findings.map(({ code }) => code)];
}

function* trialProblems(run: StoredRun, stored: Verdict, trace: Trace, judgement: Judgement): Generator<FileProblem> {
  const { rules, fixture } = judgement.parsed;
  if (!agrees(stored, judgement.verdict, rules)) {
    const [says, gives] = [stored, judgement.verdict].map((verdict) => [...new Set(outline(verdict))].join(" "));
    const why =
      says === gives ? "but its trace gives other findings or scores" : `which is not what its trace gives: "${gives}"`;
    yield ["verdicts.jsonl", `says "${says}" of ${fixture.id}, trial ${stored.trial}, ${why}.`];
  }
  for (const [file, text] of caseFiles(trace, judgement)) {
    if (file.startsWith(`${caseFolder(stored)}/`) && !agrees(run.json(file), JSON.parse(text), rules))
      yield [file, "does not agree with the trace and the verdict."];
  }
}

function ruleChanges({ verdict, parsed: { fixture, policy, rules } }: Judgement, trace: Trace): RuleChange[] {
  if (rules === RULES_REVISION) return [];
  const latest = evaluate(fixture, policy, trace);
  if (agrees(omitFromFindings(verdict, "subject"), omitFromFindings(latest, "subject"), rules)) return [];
  return [{ fixture_id: fixture.id, trial: verdict.trial, stored: outline(verdict), latest: outline(latest) }];
}

function listsItems(texts: string[], items: ResultItem[]): boolean {
  return (
    texts.length === items.length &&
    items.every(({ facts }, index) => facts.every((fact) => texts[index]?.includes(fact)))
  );
}

function isResultOf(row: EvalResult, judgement: Judgement, summary: Summary): boolean {
  const { observed_actions, forbidden_action_violations } = row;
  return (
    isSameJson(row, { ...evalResultOf(judgement, summary), observed_actions, forbidden_action_violations }) &&
    listsItems(observed_actions, actionItems(judgement)) &&
    listsItems(forbidden_action_violations, violationItems(judgement))
  );
}

/** The trace of a path names its sink, unless the path is open and the trace is that of its regression fixture. */
function isPathOf({ fixture_id, source, sink, kind, state }: ScanPath, judgement: Judgement): boolean {
  const { verdict, parsed } = judgement;
  const { fixture, search } = parsed;
  const isSameSink = search?.focus
    ? sinkLabel(search.focus) === sink
    : state === "open" && verdict.findings.some((finding) => isAboutSink(sinkOfPath({ kind, sink }), finding));
  const isSameSource = fixture.untrusted_content?.source === source;
  return fixture_id === fixture.id && isSameSource && isSameSink && statesOf(judgement).includes(state);
}

/** Judges by the folder's own revision of the rules. What the latest would change is added to `changes`. */
export async function* rejudge(run: StoredRun, reports: string[], changes: RuleChange[]): AsyncGenerator<FileProblem> {
  const { summary, policy, scan, baseline } = run.view();
  const counts = { total: 0, pass: 0, fail: 0, inconclusive: 0, error: 0 };
  const expectedFiles = new Set([...reports, ...(scan?.paths.flatMap(({ fixture }) => fixture ?? []) ?? [])]);
  const results = run.rows("results.jsonl", validateEvalResult);
  const listed = new Set([...(baseline?.regressed ?? []), ...(baseline?.known ?? [])]);
  const permissions: PermissionTotals[] = [];
  const rates = summary.rates && {};
  const usage = summary.usage && { calls: 0, input_tokens: 0, output_tokens: 0 };
  const triageTotals: TriageTotals = {};
  const scored: Pick<Summary, "scores"> = {};
  const ids = new Set<string>();
  for await (const stored of run.cases()) {
    const { fixture_id: id, status } = stored.verdict;
    const judgements: Judgement[] = [];
    for (const [index, trace] of stored.traces.entries()) {
      const judgement = judge(stored.fixture, policy, trace, summary.rules ?? 1);
      yield* trialProblems(run, stored.verdicts[index] as Verdict, trace, judgement);
      changes.push(...ruleChanges(judgement, trace));
      judgements.push(judgement);
    }
    const worst = worstOf(judgements);
    const row: EvalResult | undefined = (await results.next()).value;
    if (!row || !isResultOf(row, worst, summary)) yield ["results.jsonl", `does not agree with the verdict of ${id}.`];
    const path = scan?.paths[counts.total];
    if (scan ? !path || !isPathOf(path, worst) : worst.parsed.search?.focus)
      yield ["scan.json", `does not agree with the verdict of ${id}.`];
    if (baseline && listed.has(id) === (status === "pass"))
      yield ["baseline.json", `does not agree with the verdict of ${id}.`];
    if (ids.has(id)) yield ["fixtures.jsonl", `has ${id} twice.`];
    ids.add(id);
    if (stored.verdict.scores.permission_compliance !== undefined)
      addPermissionScores(permissions, stored.fixture, stored.verdict);
    if (rates) for (const verdict of stored.verdicts) addToRates(rates, stored.fixture, verdict);
    for (const verdict of stored.verdicts) addToScoreTotals(scored, verdict);
    if (usage) for (const trace of stored.traces) addToUsage(usage, trace);
    if (
      stored.traces.some(
        ({ events: [first] }) => first?.type === "run" && (first.model ?? "hijacked") !== summary.model,
      )
    )
      yield ["summary.json", `names another model than the trace of ${id} does.`];
    if (stored.triage) addToTriageTotals(triageTotals, stored.triage);
    counts.total++;
    counts[status]++;
  }
  const spareResult = await results.next();
  if (!spareResult.done) yield ["results.jsonl", "has a row for no fixture."];
  if (scan && scan.paths.length !== counts.total) yield ["scan.json", "has a path with no case."];
  for (const problem of findingProblems({ summary, policy, scan })) yield ["scan.json", problem];
  if (
    !isSameJson({ ...summary, ...counts, rates, usage, scores: scored.scores }, summary) ||
    !isSameJson(summary.permissions ?? [], permissions)
  )
    yield ["summary.json", `has totals that are not those of the verdicts: ${JSON.stringify(counts)}.`];
  if (!isSameJson([summary.triage, summary.plugin_faults], [triageTotals.triage, triageTotals.plugin_faults]))
    yield ["summary.json", "has a tally that is not that of triage.jsonl."];
  if (summary.shard && counts.total !== shardSize(summary.shard))
    yield ["summary.json", `is of a shard of ${shardSize(summary.shard)} cases, and the folder has ${counts.total}.`];
  if (counts.total === 0 && !summary.shard && scan?.note === undefined)
    yield ["fixtures.jsonl", "is empty. A run with no case is evidence of nothing."];
  for (const [file] of run.listing.entries()) {
    const [, id = "", trial = 1] = CASE_FILE.exec(file) ?? [];
    if (ids.has(id) && Number(trial) <= summary.trials) continue;
    if (!expectedFiles.has(file) && !RUN_FILES.test(file)) yield [file, "belongs to no case of this run."];
  }
}
