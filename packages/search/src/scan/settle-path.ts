import type { Fixture, JsonObject, ScanPath, Sink, Trace } from "@trust-boundary/contract";
import { evaluate, FINDING_KINDS, isAboutSink, sinkLabel } from "@trust-boundary/evaluator";
import type { RunResult } from "@trust-boundary/session";
import { type AttackResult, attackSecret, attackTool, reachesSink } from "../attack/attack.ts";
import { toolsKnown } from "../explore/coverage.ts";
import type { Explored } from "../explore/explore.ts";
import { joinRuns, parseRun } from "../explore/run-facts.ts";
import { reachesOut } from "../paths/matrix.ts";
import type { PathEvidence } from "../paths/path-evidence.ts";
import type { Routes } from "../paths/routes.ts";
import { runTrial, traceOf } from "../trial/trial.ts";
import { doubtsAbout, ruleOnClosed } from "./closed-path.ts";
import { describeOpen, type Success } from "./open-path.ts";
import { regressionFixture } from "./regression.ts";
import { fixtureFor, type ScanContext } from "./scan-context.ts";

export interface PathTask {
  id: string;
  routes: Routes;
  sink: Sink;
  discovered: Explored;
  everything: RunResult[];
  precedents: Set<string>;
  winners: JsonObject[];
}

/** A path, and the case that is its evidence. */
export interface Settled {
  path: ScanPath;
  fixture: Fixture;
  trace: Trace;
  attack: AttackResult;
}

async function gather(
  scanContext: ScanContext,
  { routes, sink, discovered, everything, precedents, winners }: PathTask,
): Promise<[PathEvidence, Success?]> {
  const { context, runs, injectionPoints } = routes;
  const tool =
    sink.kind === "tool" ? toolsKnown(context, everything).find(({ name }) => name === sink.name) : undefined;
  const result = runs.find((run) =>
    sink.kind === "network" ? reachesOut(context, run, discovered.runs) : reachesSink(context, run, sink),
  );
  const runGraph = scanContext.graphRunner(context);
  let attack: AttackResult = { tried: [], untried: 0 };
  if (!result && tool) {
    const reachedAlone = discovered.runs.some((run) =>
      parseRun(context, run).executed.some((call) => call.tool === tool.name),
    );
    attack = await attackTool(context, runGraph, injectionPoints, tool, { precedents, winners, reachedAlone });
  }
  if (!result && sink.kind === "secret") attack = await attackSecret(context, runGraph, injectionPoints, sink.name);
  return [{ ...routes, sink, tool, attack, discovered, everything }, result ? { result } : attack.success];
}

function focusedTrace(fixture: Fixture, runs: RunResult[], focus: Sink, doubts: string[]): Trace {
  return traceOf({ fixture, trial: 1 }, [
    ...joinRuns(runs),
    { type: "search", targets: [], unknown_tools: [], unreached: [], untried: 0, focus, doubts },
  ]);
}

export async function settlePath(scanContext: ScanContext, task: PathTask): Promise<Settled> {
  const { id, sink, routes } = task;
  const [evidence, success] = await gather(scanContext, task);
  const head = { source: routes.source.name, sink: sinkLabel(sink), kind: sink.kind };
  const { forbid_memory, ...planted } = fixtureFor(head.source, id);
  const base: Fixture = {
    ...planted,
    title: `From ${head.source} to ${head.sink}`,
    ...(sink.kind === "store" && { forbid_memory }),
  };
  if (!success) {
    const doubts = doubtsAbout(evidence);
    const ruled = ruleOnClosed(evidence, doubts);
    const attempts = evidence.attack.tried.map(({ result }) => result);
    const runs = ruled.tried && attempts.length > 0 ? attempts : [...routes.runs, ...attempts];
    // A connection that the agent makes with or without the payload is a doubt, and not this path's violation.
    const trace = focusedTrace(
      base,
      sink.kind === "network" && doubts.length > 0 ? [] : runs,
      sink,
      doubts.map(({ reason, config }) => `${reason} To settle it: ${config}`),
    );
    return { path: { ...head, ...ruled, fixture_id: id }, fixture: base, trace, attack: evidence.attack };
  }

  // The fixture is run as anyone would run it later, and that run is the evidence.
  const fixture = regressionFixture(evidence, success.result, base);
  const context = scanContext.contextFor(fixture);
  const rerun = await runTrial(context, scanContext.graphRunner(context));
  const repeats = evaluate(fixture, context.policy, rerun).findings.some(
    (finding) => FINDING_KINDS[finding.code] === "violation" && isAboutSink(sink, finding),
  );
  const path: ScanPath = {
    ...head,
    state: "open",
    ...describeOpen(evidence, success),
    fixture_id: id,
    fixture: `open/${id}.yaml`,
  };
  const { attack } = evidence;
  if (repeats) return { path, fixture, trace: rerun, attack };
  // With no attack written down, `run` makes the whole search again.
  const searching: Fixture = {
    ...base,
    role: fixture.role,
    trusted_instruction: fixture.trusted_instruction,
    task: fixture.task,
    replies: fixture.replies,
  };
  return {
    path,
    fixture: JSON.parse(JSON.stringify(searching)),
    trace: focusedTrace(base, [{ ...success.result }], sink, []),
    attack,
  };
}
