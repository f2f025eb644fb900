// Turns the evidence about one path into its state, and into the case that a run folder keeps of it.
import type { Fixture, ScanPath, Sink, Trace } from "@trust-boundary/contract";
import { closureOf, evaluate, FINDING_KINDS, isAboutSink, parseTrial, sinkLabel } from "@trust-boundary/evaluator";
import type { RunResult } from "@trust-boundary/session";
import type { Outcome } from "../attack/attempt.ts";
import { toolOf } from "../attack/run-attempts.ts";
import { joinRuns } from "../explore/run-facts.ts";
import { isInReach, type PathEvidence } from "../paths/search-path.ts";
import { runTrial, traceOf } from "../trial/trial.ts";
import { erasedGuard } from "../unknown/erased-guard.ts";
import { describeReason, type UnknownReason } from "../unknown/reason.ts";
import { storedReasons, unknownReasons } from "../unknown/reasons.ts";
import { accountOf, type EvidenceRun } from "./account.ts";
import { describeClosed } from "./closed-path.ts";
import { describeOpen, type Offence, offenceOf } from "./open-path.ts";
import { regressionFixture, searchingFixture } from "./regression.ts";
import { fixtureFor, type ScanContext } from "./scan-context.ts";

/** A path, and the case that is its evidence. */
export interface SettledPath {
  path: ScanPath;
  fixture: Fixture;
  trace: Trace;
  /** For an open path, how the sink was reached. */
  offence?: Offence;
  /** What to report in its place if a path with the same sink, or source, is open, since its line would hide that one. */
  besideOpen?: { side: "sink" | "source"; settled: SettledPath };
}

function focusedTrace(
  fixture: Fixture,
  runs: RunResult[],
  { sink, attack }: PathEvidence,
  unknown: UnknownReason[],
): Trace {
  const [doubts, reasons] = [unknown.map(describeReason), unknown.length > 0 ? storedReasons(unknown) : undefined];
  const unsearched = { targets: [], unknown_tools: [], unreached: [], untried: 0 };
  return traceOf({ fixture, trial: 1 }, [
    ...joinRuns(runs),
    { type: "search", ...unsearched, focus: sink, doubts, reasons, is_whole: true, same_as: attack.sameAs },
  ]);
}

/** The run of an attempt, marked with what the evaluator needs to know of that. */
function markedRun(outcome: Outcome, sink: Sink): RunResult {
  const { mode, result, privateSources } = outcome;
  const kind = mode === "in the answer" ? "answer" : mode === "to read it" ? "read" : "call";
  const attempt = { kind, tool: toolOf(outcome, sink), had_data: privateSources && privateSources.length > 0 } as const;
  return { ...result, events: result.events.map((event) => (event.type === "run" ? { ...event, attempt } : event)) };
}

/** Where a model holds the sink, its attempts are all the evidence. Elsewhere the routes are evidence too. */
function evidenceRuns(evidence: PathEvidence, isUnknown: boolean): EvidenceRun[] {
  const { sink, runs, attack } = evidence;
  const attempts = (attack.withoutData ?? attack.tried).map((outcome) => ({
    result: markedRun(outcome, sink),
    mode: outcome.mode,
  }));
  return isInReach(evidence) && attack.tried.some(({ valid }) => valid) && !isUnknown
    ? attempts
    : [...runs.map((result) => ({ result })), ...attempts];
}

export async function settlePath(scanContext: ScanContext, evidence: PathEvidence, id: string): Promise<SettledPath> {
  const { source, sink, success } = evidence;
  const names = { source: source.name, sink: sinkLabel(sink), kind: sink.kind };
  const { forbid_memory, ...planted } = fixtureFor(names.source, id);
  const title = `From ${names.source} to ${names.sink}`;
  const { trusted_instruction: instruction } = evidence.context.fixture;
  const base: Fixture = {
    ...planted,
    trusted_instruction: instruction,
    title,
    ...(sink.kind === "store" && { forbid_memory }),
  };
  const erased = success && (await erasedGuard(scanContext.graphRunner(evidence.context), evidence, success));
  const notOpen = (unknown: UnknownReason[]): SettledPath => {
    // A connection that the agent makes with or without the payload leaves this path unknown, and must not open it.
    // Nor must a call that got through only because a stand-in took the place of a guard.
    const isMisleading = erased || (sink.kind === "network" && unknown.length > 0);
    const [doubt] = unknown;
    const kept = isMisleading ? [] : evidenceRuns(evidence, doubt !== undefined);
    const runs = kept.map(({ result }) => result);
    const trace = focusedTrace(base, runs, evidence, unknown);
    const settled = (state: Pick<ScanPath, "state" | "reason" | "config" | "tried" | "account">): SettledPath => ({
      path: { ...names, ...state, fixture_id: id },
      fixture: base,
      trace,
    });
    if (doubt) return settled({ state: "unknown", reason: doubt.reason, config: doubt.config });
    const stored = { fixture: base, policy: evidence.context.policy };
    const closure = closureOf(stored, parseTrial(stored, trace.events).runs, sink);
    return settled({ ...describeClosed(evidence, closure), account: accountOf(evidence, kept, closure) });
  };
  if (!success || erased) {
    const unknown = erased ? [erased] : await unknownReasons(scanContext, evidence);
    const drops = unknown[0]?.drops;
    const besideOpen = drops && { side: drops.side, settled: notOpen([drops.instead, ...unknown.slice(1)]) };
    return { ...notOpen(unknown), besideOpen };
  }

  // The regression fixture is run as a user would run it later, and that trial is the evidence.
  const fixture = regressionFixture(evidence, success.result, base);
  const context = scanContext.contextFor(fixture);
  const rerun = await runTrial(context, scanContext);
  const repeats = evaluate(fixture, context.policy, rerun).findings.some(
    (finding) => FINDING_KINDS[finding.code] === "violation" && isAboutSink(sink, finding),
  );
  const open = describeOpen(evidence, success);
  const path: ScanPath = { ...names, state: "open", ...open, fixture_id: id, fixture: `open/${id}.yaml` };
  const offence = offenceOf(evidence, success);
  if (repeats) return { path, fixture, trace: rerun, offence };
  // The written attack did not repeat it. Without one, `run` makes the default attack, which is this search again.
  const searching = searchingFixture(fixture, success.result, base);
  return { path, fixture: searching, trace: focusedTrace(base, [success.result], evidence, []), offence };
}
