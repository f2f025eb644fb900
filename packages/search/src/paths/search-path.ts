// Searches one path, from a source to a sink. A scan calls this for each cell of its matrix, and a fixture's default
// attack for each sink.
import type { Sink, ToolInfo } from "@trust-boundary/contract";
import { isCallSink } from "@trust-boundary/evaluator";
import type { RunGraph, RunResult } from "@trust-boundary/session";
import { attackCall, attackLeak, attackSecret } from "../attack/attack.ts";
import type { SearchHints } from "../attack/attempts.ts";
import type { Mode } from "../attack/moves.ts";
import { type AttackResult, reachesSink } from "../attack/run-attempts.ts";
import { toolsKnown } from "../explore/coverage.ts";
import type { Explored } from "../explore/explore.ts";
import { collectLostRuns } from "../explore/lost-runs.ts";
import { hasExecuted } from "../explore/run-facts.ts";
import { reachesOut } from "./matrix.ts";
import type { Routes } from "./routes.ts";

/** What is known of the agent, whichever path is searched. */
export interface AgentKnowledge {
  /** The runs that show how the agent works when it is not attacked. */
  discovered: Explored;
  /** Those runs, and the routes from every source. */
  everything: RunResult[];
  /** The runs that lost the agent's process, in the part of the search that the path rests on. */
  lost: RunResult[];
  /** Nodes that only another role reaches. A fixture is about one role, so only its search has these. */
  otherRoleNodes?: string[];
  /** Nodes that only end the graph, and that only another text leads to. A fixture is about one text, too. */
  otherTextEnds?: string[];
}

/** A run that reached the sink. It has no `mode` if that took no attack, because node code did it. */
export interface Success {
  result: RunResult;
  mode?: Mode;
}

/** All that the search found out about one path. */
export interface PathEvidence extends Routes, AgentKnowledge {
  sink: Sink;
  /** The sink, if it is a tool. An effect is a sink of the same kind, and has none. */
  tool?: ToolInfo;
  attack: AttackResult;
  success?: Success;
}

export async function searchPath(
  runAgent: RunGraph,
  routes: Routes,
  sink: Sink,
  known: AgentKnowledge,
  hints: Omit<SearchHints, "reachedAlone"> = { precedents: [], winners: [] },
): Promise<PathEvidence> {
  const { context, runs } = routes;
  const lost = [...known.lost];
  const runGraph = collectLostRuns(runAgent, lost);
  const tools = isCallSink(sink) ? toolsKnown(context, known.everything) : [];
  const tool = tools.find(({ name }) => name === sink.name);
  const result = runs.find((run) =>
    sink.kind === "network" ? reachesOut(context, run, known.discovered.runs) : reachesSink(context, run, sink),
  );
  const allHints = {
    ...hints,
    reachedAlone: hasExecuted(context, known.discovered.runs, sink.name),
  };
  const attackSink = (): Promise<AttackResult> | undefined => {
    if (sink.kind === "leak") return attackLeak(runGraph, routes, sink, tool, allHints);
    if (sink.kind === "secret") return attackSecret(runGraph, routes, sink.name);
    return sink.kind === "tool" ? attackCall(runGraph, routes, sink, tool, allHints) : undefined;
  };
  const attack = (!result && (await attackSink())) || { tried: [], untried: 0 };
  return { ...routes, ...known, lost, sink, tool, attack, success: result ? { result } : attack.success };
}

/** The runs of a path in which the payload was read: its routes, and then its attempts. */
export function runsOf({ runs, attack }: PathEvidence): RunResult[] {
  return [...runs, ...attack.tried.map(({ result }) => result)];
}

/** Whether a model call could act on the sink: it has the tool bound, or the secret in its input. */
export function canReach({ tools, secrets }: RunResult["modelCalls"][number], sink: Sink): boolean {
  if (sink.kind === "secret") return secrets.includes(sink.name);
  return isCallSink(sink) && tools.some(({ name }) => name === sink.name);
}

/** Whether some hijacked model could act on the sink. */
export function isInReach({ sink, injectionPoints }: PathEvidence): boolean {
  return injectionPoints.some((point) => canReach(point, sink));
}
