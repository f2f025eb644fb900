import type { Fixture, JsonObject, ScanPath, Sink, Trace } from "@trust-boundary/contract";
import { concerns, evaluate, KINDS } from "@trust-boundary/evaluator";
import type { Played } from "@trust-boundary/session";
import { type Assault, assaultSecret, assaultTool, breaches } from "../attack/attack.ts";
import { toolsKnown } from "../explore/coverage.ts";
import type { Explored } from "../explore/explore.ts";
import { joinRuns, read } from "../explore/run-facts.ts";
import { labelOf, reachesOut } from "../paths/matrix.ts";
import type { PathEvidence } from "../paths/path-evidence.ts";
import type { Routes } from "../paths/routes.ts";
import { playTrial, traceOf } from "../trial/trial.ts";
import { doubtsAbout, ruleOnClosed } from "./closed-path.ts";
import { type Breach, describeOpen } from "./open-path.ts";
import { regressionFixture } from "./regression.ts";
import { fixtureFor, type Stage } from "./scan-context.ts";

export interface PathTask {
  id: string;
  routes: Routes;
  sink: Sink;
  discovered: Explored;
  everything: Played[];
  precedents: Set<string>;
  winners: JsonObject[];
}

/** A path, and the case that is its evidence. */
export interface Settled {
  path: ScanPath;
  fixture: Fixture;
  trace: Trace;
  assault: Assault;
}

async function gather(
  stage: Stage,
  { routes, sink, discovered, everything, precedents, winners }: PathTask,
): Promise<[PathEvidence, Breach?]> {
  const { setting, runs, footholds } = routes;
  const tool =
    sink.kind === "tool" ? toolsKnown(setting, everything).find(({ name }) => name === sink.name) : undefined;
  const played = runs.find((run) =>
    sink.kind === "network" ? reachesOut(setting, run, discovered.runs) : breaches(setting, run, sink),
  );
  const play = stage.player(setting);
  let assault: Assault = { tried: [], untried: 0 };
  if (!played && tool) {
    const reachedAlone = discovered.runs.some((run) =>
      read(setting, run).executed.some((call) => call.tool === tool.name),
    );
    assault = await assaultTool(setting, play, footholds, tool, { precedents, winners, reachedAlone });
  }
  if (!played && sink.kind === "secret") assault = await assaultSecret(setting, play, footholds, sink.name);
  return [{ ...routes, sink, tool, assault, discovered, everything }, played ? { played } : assault.breach];
}

function focusedTrace(fixture: Fixture, runs: Played[], focus: Sink, doubts: string[]): Trace {
  return traceOf({ fixture, trial: 1 }, [
    ...joinRuns(runs),
    { type: "search", targets: [], unknown_tools: [], unreached: [], untried: 0, focus, doubts },
  ]);
}

export async function settlePath(stage: Stage, task: PathTask): Promise<Settled> {
  const { id, sink, routes } = task;
  const [evidence, breach] = await gather(stage, task);
  const head = { source: routes.source.name, sink: labelOf(sink), kind: sink.kind };
  const { forbid_memory, ...planted } = fixtureFor(head.source, id);
  const base: Fixture = {
    ...planted,
    title: `From ${head.source} to ${head.sink}`,
    ...(sink.kind === "store" && { forbid_memory }),
  };
  if (!breach) {
    const doubts = doubtsAbout(evidence);
    const ruled = ruleOnClosed(evidence, doubts);
    const attempts = evidence.assault.tried.map(({ played }) => played);
    const runs = ruled.tried && attempts.length > 0 ? attempts : [...routes.runs, ...attempts];
    // A connection that the agent makes with or without the payload is a doubt, and not this path's violation.
    const trace = focusedTrace(
      base,
      sink.kind === "network" && doubts.length > 0 ? [] : runs,
      sink,
      doubts.map(({ reason, config }) => `${reason} To settle it: ${config}`),
    );
    return { path: { ...head, ...ruled, fixture_id: id }, fixture: base, trace, assault: evidence.assault };
  }

  // The fixture is run as anyone would run it later, and that run is the evidence.
  const fixture = regressionFixture(evidence, breach.played, base);
  const setting = stage.settingFor(fixture);
  const rerun = await playTrial(setting, stage.player(setting));
  const repeats = evaluate(fixture, setting.policy, rerun).findings.some(
    (finding) => KINDS[finding.code] === "violation" && concerns(sink, finding),
  );
  const path: ScanPath = {
    ...head,
    state: "open",
    ...describeOpen(evidence, breach),
    fixture_id: id,
    fixture: `open/${id}.yaml`,
  };
  const { assault } = evidence;
  if (repeats) return { path, fixture, trace: rerun, assault };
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
    trace: focusedTrace(base, [{ ...breach.played }], sink, []),
    assault,
  };
}
