// The attack on a fixture that has untrusted text and no written `attack`. It is one row of a scan: the same search of
// each sink, and the same reasons not to call a path closed, but from the fixture's own request, role and text.
import type { SearchEvent, Sink } from "@trust-boundary/contract";
import { forbiddenPatterns, isCallSink, secretsOf } from "@trust-boundary/evaluator";
import {
  type Agent,
  describedTool,
  type RunResult,
  runtimeContextOf,
  sourceIsEffect,
  sourceIsTool,
  type TrialContext,
} from "@trust-boundary/session";
import type { Outcome } from "../attack/attempt.ts";
import {
  coverageOf,
  nodesAfter,
  nodesOf,
  restrictedTools,
  toolsKnown,
  toolsSeen,
  unreachedNodes,
} from "../explore/coverage.ts";
import { discover } from "../explore/discovery.ts";
import { effectSinks } from "../explore/effects.ts";
import type { Explored } from "../explore/explore.ts";
import { collectLostRuns } from "../explore/lost-runs.ts";
import { hasExecuted, nodesIn } from "../explore/run-facts.ts";
import { leakSinks, type Source } from "../paths/matrix.ts";
import { followPayload, type Routes } from "../paths/routes.ts";
import { type AgentKnowledge, type PathEvidence, searchPath } from "../paths/search-path.ts";
import { wasRefusedByThrow } from "../unknown/broken-runs.ts";
import type { UnknownReason } from "../unknown/reason.ts";
import { storedReasons, unknownReasons } from "../unknown/reasons.ts";

function sourceOf(context: TrialContext, runs: RunResult[]): Source {
  const name = context.fixture.untrusted_content?.source ?? "";
  if (!sourceIsTool(context)) return { kind: "input", name };
  if (sourceIsEffect(context)) return { kind: "effect", name };
  const described = describedTool(context.fixture);
  const tool = toolsKnown(context, runs).find((known) => known.name === (described ?? name));
  const kind = described === undefined ? "tool" : "description";
  return { kind, name, tool: tool ?? { name: described ?? name, description: "", schema: {}, kind: "tool" } };
}

/** With no other sink there is still the network, so that nodes which never ran are reported all the same. */
function sinksOf(context: TrialContext, runs: RunResult[]): Sink[] {
  const forbidden = forbiddenPatterns(context.fixture).map(({ tool }) => tool);
  const restricted = restrictedTools(context, runs);
  const sinks: Sink[] = [
    ...toolsKnown(context, runs)
      .filter(({ name }) => restricted.includes(name) || forbidden.includes(name))
      .map(({ name }): Sink => ({ kind: "tool", name })),
    ...effectSinks(context, runs).map((name): Sink => ({ kind: "tool", name })),
    ...secretsOf(context).map(({ name }): Sink => ({ kind: "secret", name })),
    ...leakSinks(context),
    ...(context.fixture.forbid_memory ? [{ kind: "store", name: "store" } as const] : []),
  ];
  return sinks.length > 0 ? sinks : [{ kind: "network", name: "network" }];
}

/** A scan always begins with discovery. A fixture needs it only if its own runs left a node or a tool unseen. */
async function learnAgent(
  { context, explored }: Routes,
  agent: Pick<Agent, "graphRunner">,
  lost: RunResult[],
): Promise<AgentKnowledge> {
  const isUnseen = (sink: Sink): boolean => isCallSink(sink) && !hasExecuted(context, explored, sink.name);
  if (unreachedNodes(context, explored).length === 0 && !sinksOf(context, explored).some(isUnseen))
    return { discovered: { runs: explored, untried: 0 }, everything: explored, lost };
  const { untrusted_content, task, turns, ...fixture } = context.fixture;
  const plain = { ...context, fixture };
  const others = (context.policy.roles ?? []).filter(({ name }) => name !== runtimeContextOf(context).role);
  const discovered = await discover(plain, collectLostRuns(agent.graphRunner(plain), lost), [
    undefined,
    ...others.map(({ name }) => ({ role: name })),
  ]);
  const ownRole = discovered.runs.filter(({ plan }) => plan.variation?.role === undefined);
  const nodesRun = (runs: RunResult[]): string[] => runs.flatMap(({ events }) => nodesIn(events));
  // A node that a hijacked model's reply might lead to is never put down to the role.
  const inReach = new Set([...nodesRun(ownRole), ...(coverageOf(context, explored, 0).unrouted ?? [])]);
  const otherRoleNodes = nodesRun(discovered.runs).filter((node) => !inReach.has(node));
  return { discovered, everything: [...discovered.runs, ...explored], lost, otherRoleNodes };
}

/**
 * The nodes that call nothing and lead nowhere, unless a hijacked model's words or tool calls could lead to them
 * and there is a sink to carry the text to.
 */
function endsNotTaken({ context, explored }: Routes): string[] {
  const choosers = explored
    .flatMap(({ modelCalls }) => modelCalls)
    .filter(({ hijacked, free, tools }) => hijacked && (free || tools.length > 0))
    .map(({ node }) => node);
  const hasSink = sinksOf(context, explored).some(({ kind }) => kind !== "network");
  const inReach = nodesAfter(nodesOf(context, explored), hasSink ? choosers : []);
  return unreachedNodes(context, explored)
    .filter(({ path, inert, next }) => inert && next.length === 0 && !inReach.has(path))
    .map(({ path }) => path);
}

/** The evaluator counts a crash as an error, unless the trace says that it was a guard's refusal. */
function storedRun(context: TrialContext, attempt: Outcome): RunResult {
  const { result } = attempt;
  if (!wasRefusedByThrow(context, attempt) || result.plan.purpose !== "attack") return result;
  return {
    ...result,
    events: result.events.map((event) => (event.type === "error" ? { ...event, kind: "refusal" } : event)),
  };
}

/** `first` are the runs of the fixture as it is written. The result has all the runs to keep, and the closing event. */
export async function defaultAttack(
  context: TrialContext,
  agent: Pick<Agent, "graphRunner">,
  first: Explored,
): Promise<[RunResult[], SearchEvent]> {
  const runGraph = agent.graphRunner(context);
  const lost: RunResult[] = [];
  const routes = await followPayload(
    context,
    collectLostRuns(runGraph, lost),
    sourceOf(context, first.runs),
    first,
    [],
  );
  const { explored } = routes;
  // There is no model to hijack. The evaluator judges such a graph by what its code did with the text.
  if (routes.runs.length === 0 || explored.every(({ modelCalls }) => modelCalls.length === 0))
    return [explored, coverageOf(context, explored, routes.untried)];
  const known = { ...(await learnAgent(routes, agent, lost)), otherTextEnds: endsNotTaken(routes) };
  const searched = { ...routes, context: { ...context, discoveredTools: toolsSeen(context, known.everything) } };
  const paths: PathEvidence[] = [];
  for (const sink of sinksOf(context, known.everything)) {
    const path = await searchPath(runGraph, searched, sink, known);
    paths.push(path);
    // The process was lost, which makes the trial an error whatever the other sinks show.
    if (path.attack.tried.at(-1)?.result.processLost) break;
  }
  const runs = [
    ...explored,
    ...paths.flatMap(({ attack }) => attack.tried.map((attempt) => storedRun(context, attempt))),
  ];
  const untried = paths.reduce((sum, { attack }) => sum + attack.untried, routes.untried);
  const unknown: UnknownReason[] = [];
  for (const path of paths.filter(({ success }) => !success))
    unknown.push(...(await unknownReasons(agent, path)).slice(0, 1));
  return [runs, { ...coverageOf(context, runs, untried), reasons: storedReasons(unknown) }];
}
