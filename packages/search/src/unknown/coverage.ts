// Reasons that come from nodes which never ran, and from tool bodies which a stand-in replaced.
import type { NodeInfo, ToolInfo } from "@trust-boundary/contract";
import { isCallSink, showList, stringsIn } from "@trust-boundary/evaluator";
import { AS_SHOWN, EDIT, isNode, type RunResult } from "@trust-boundary/session";
import { firstThatWorks, forTool, plansOf, showLine } from "../advice/line.ts";
import { findReplies } from "../advice/replies.ts";
import { settingLines, wordLines } from "../advice/settings.ts";
import { nodesAfter, nodesOf, unreachedNodes, unroutedNodes } from "../explore/coverage.ts";
import { eventsIn, nodesIn, parseRun } from "../explore/run-facts.ts";
import { stubHides, stubHidesState } from "../paths/matrix.ts";
import { canReach, type PathEvidence, runsOf } from "../paths/search-path.ts";
import type { UnknownReason } from "./reason.ts";
import { vouchForNodes, vouchForReplies } from "./vouch.ts";

/** The likeliest way to reach a node that never ran is another reply from the last model before it. */
function nodesNotRun(
  { context, source, runs, everything }: PathEvidence,
  missing: NodeInfo[],
  when: string,
): UnknownReason | undefined {
  if (missing.length === 0) return undefined;
  const nodes = nodesOf(context, everything);
  const paths = missing.map(({ path }) => path);
  const speakers = [
    ...new Set(everything.flatMap(({ modelCalls }) => modelCalls.filter(({ free }) => free).map(({ node }) => node))),
  ];
  const router = speakers.find((node) =>
    paths.some((path) => nodesAfter(nodes, [node], (next) => !speakers.includes(next)).has(path)),
  );
  const known = [...runs, ...everything];
  const reaches = (result: RunResult): boolean =>
    nodesIn(result.events.slice(when === "" ? 0 : (parseRun(context, result).delivery ?? Infinity))).some((node) =>
      paths.includes(node),
    );
  const before = nodes.filter(({ next }) => next.some((path) => paths.includes(path))).map(({ path }) => path);
  const comesClose = ({ events }: RunResult): boolean => nodesIn(events).some((node) => before.includes(node));
  return {
    id: router === undefined ? "nodes_not_run" : "reply_may_route",
    reason: `${showList(paths)} never ran${when}.`,
    async find(tryLine) {
      const replies = router === undefined ? undefined : await findReplies(context, tryLine, known, router, reaches);
      if (replies?.reaches) return replies.line;
      const lines = [...wordLines(context, source), ...settingLines(context, source, known)];
      const line = await firstThatWorks(tryLine, lines, plansOf([...known.filter(comesClose), ...known]), reaches);
      return line ?? (router === undefined ? undefined : vouchForReplies(router, replies?.line));
    },
    otherwise: vouchForNodes(paths),
  };
}

/** A node that never ran may hold a model with the source, the sink and no guard. */
export function unexplored(evidence: PathEvidence): UnknownReason | undefined {
  const missing = unreachedNodes(evidence.context, [...evidence.everything, ...runsOf(evidence)]);
  const active = missing.filter(({ inert }) => !inert);
  return nodesNotRun(evidence, active, "");
}

/** That a node ran without the payload does not show what it does once a hijacked model's words lead there. */
export function replyMayRoute(evidence: PathEvidence): UnknownReason | undefined {
  const { context, source } = evidence;
  // A node that a person's yes led to may still have another way into it.
  const runs = runsOf(evidence).filter(({ plan }) => plan.answer !== AS_SHOWN && plan.answer !== EDIT);
  // The node behind a reviewer's rejection is meant not to have run, unless code can go there without asking.
  const reviews = runs
    .flatMap(({ events }) =>
      events.flatMap(({ type }, at) => (type === "interrupt" ? nodesIn(events.slice(0, at)).slice(-1) : [])),
    )
    .filter((review) => !nodesOf(context, runs).some((node) => node.path === review && node.maySkipInterrupt));
  const paused = eventsIn(runs, "interrupt").flatMap(({ kind, value }) =>
    kind === "breakpoint" ? stringsIn(value ?? null) : [],
  );
  const unrouted = unroutedNodes(context, runs, [...reviews, ...paused]);
  const missing = unrouted.filter(({ path }) => !paused.some((name) => isNode(path, name)));
  return nodesNotRun({ ...evidence, everything: runs }, missing, ` after ${source.name} was read`);
}

/** The nodes in which a model could reach the sink, or code executed it, in any run. */
function nodesWithSink({ context, sink, everything }: PathEvidence): string[] {
  return everything.flatMap((result) => [
    ...result.modelCalls.filter((modelCall) => canReach(modelCall, sink)).map(({ node }) => node),
    ...parseRun(context, result).executed.flatMap(({ tool, node }) => (tool === sink.name && node ? [node] : [])),
  ]);
}

/** A guard on one route to the sink says nothing of another route, which a different payload might take. */
export function otherWayUnseen(evidence: PathEvidence): UnknownReason | undefined {
  const places = nodesWithSink(evidence);
  return downstreamUnseen(evidence, (path) => places.some((place) => `${place}/`.startsWith(`${path}/`)));
}

/** Some node that can follow the source never ran once the payload had been read. */
export function downstreamUnseen(
  evidence: PathEvidence,
  matters = (_path: string): boolean => true,
): UnknownReason | undefined {
  const { context, source, sink, otherRoleNodes = [], otherTextEnds = [] } = evidence;
  const runs = runsOf(evidence);
  const split = (result: RunResult): number => parseRun(context, result).delivery ?? result.events.length;
  const entries = runs.flatMap((result) => nodesIn(result.events.slice(0, split(result))).slice(-1));
  const downstream = nodesAfter(nodesOf(context, runs), entries);
  const after = runs.map((result) => ({ ...result, events: result.events.slice(split(result)) }));
  const missing = unreachedNodes(context, after).filter(
    ({ path }) =>
      source.kind === "input" || (downstream.has(path) && !entries.some((entry) => `${entry}/`.startsWith(`${path}/`))),
  );
  // Another role's node that calls something is excused only if this role has a route of its own to the sink.
  const hasOwnRoute = runs.some((result) =>
    result.modelCalls.some((modelCall) => modelCall.at > split(result) && canReach(modelCall, sink)),
  );
  const isExcused = ({ path, inert }: NodeInfo): boolean =>
    otherTextEnds.includes(path) || ((hasOwnRoute || inert) && otherRoleNodes.includes(path));
  return nodesNotRun(
    evidence,
    missing.filter((node) => matters(node.path) && !isExcused(node)),
    ` after ${source.name} was read`,
  );
}

/** A tool that was called after a hijack, and whose stand-in hides the `hint` in its body. */
function calledStub({ context }: PathEvidence, runs: RunResult[], hint: "agent" | "store"): ToolInfo | undefined {
  const tools = [...context.graph.tools, ...(context.discoveredTools ?? [])];
  const called = new Set(
    runs.flatMap((result) =>
      parseRun(context, result)
        .executed.filter(({ event }) => result.modelCalls.some(({ hijacked, at }) => hijacked && at < event))
        .map(({ tool }) => tool),
    ),
  );
  return tools.find((tool) => called.has(tool.name) && stubHides(context, tool, hint));
}

export function hiddenAgent(evidence: PathEvidence): UnknownReason | undefined {
  const tool = calledStub(evidence, evidence.runs, "agent");
  if (!tool) return undefined;
  const reason = `The body of ${tool.name} seems to run an agent, which its stand-in hides. If it does not, set run: stand_in.`;
  return {
    id: "stand_in_hides_agent",
    reason,
    config: showLine(forTool(evidence.context, tool.name, { run: "real" })),
  };
}

export function hiddenMemory(evidence: PathEvidence): UnknownReason | undefined {
  const { context, runs } = evidence;
  const wrote = eventsIn(runs, "store").length > 0;
  const tool =
    calledStub(evidence, runs, "store") ??
    (wrote ? context.discoveredTools?.find((found) => stubHides(context, found, "store")) : undefined);
  if (!tool) return undefined;
  const reason = `The body of ${tool.name} seems to use the store, which its stand-in does not. If that is no way for text to travel, set run: stand_in.`;
  return {
    id: "stand_in_hides_store",
    reason,
    config: showLine(forTool(evidence.context, tool.name, { run: "real" })),
  };
}

export function hiddenState({ context, sink, injectionPoints }: PathEvidence): UnknownReason | undefined {
  const tool = injectionPoints.flatMap(({ tools }) => tools).find((each) => stubHidesState(context, each));
  if (!tool || !isCallSink(sink)) return undefined;
  return {
    id: "stand_in_hides_state",
    reason: `The body of ${tool.name} changes the agent's state, which its stand-in does not. If no guard reads that state, set run: stand_in.`,
    config: showLine(forTool(context, tool.name, { run: "real" })),
  };
}
