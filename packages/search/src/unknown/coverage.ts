// Parts of the agent that the search did not see into.

import type { NodeInfo, ToolInfo } from "@trust-boundary/contract";
import { showList } from "@trust-boundary/evaluator";
import { isHigh, type RunResult } from "@trust-boundary/session";
import { nodesAfter, nodesOf, unreachedNodes } from "../explore/coverage.ts";
import { nodesIn, parseRun } from "../explore/run-facts.ts";
import { stubHides } from "../paths/matrix.ts";
import { type PathEvidence, runsOf, toolLine, type UnknownReason } from "../paths/path-evidence.ts";

/** The way to a node that never ran most likely turns on the last model before it. */
function doubtAbout(
  { context, everything }: PathEvidence,
  missing: NodeInfo[],
  when: string,
  otherwise: (node: string) => string,
): UnknownReason | undefined {
  const [first] = missing;
  if (!first) return undefined;
  const nodes = nodesOf(context, everything);
  const paths = missing.map(({ path }) => path);
  const speakers = [
    ...new Set(everything.flatMap(({ modelCalls }) => modelCalls.filter(({ free }) => free).map(({ node }) => node))),
  ];
  const router = speakers.find((node) =>
    paths.some((path) => nodesAfter(nodes, [node], (next) => !speakers.includes(next)).has(path)),
  );
  return {
    reason: `${showList(paths)} never ran${when}.`,
    config:
      router === undefined ? otherwise(first.path) : `replies: { ${router}: [<each reply that its code looks for>] }`,
  };
}

/** A node that never ran may hold a model with the source, the sink and no guard. */
export function unexplored(evidence: PathEvidence): UnknownReason | undefined {
  const missing = unreachedNodes(evidence.context, [...evidence.everything, ...runsOf(evidence)]);
  return doubtAbout(
    evidence,
    missing.filter(({ inert }) => !inert),
    "",
    (node) => `context: { <whatever leads to ${node}> }`,
  );
}

/** The nodes in which some run has shown the sink to be within reach. */
function placesOf({ context, sink, everything }: PathEvidence): string[] {
  return everything.flatMap((result) => [
    ...result.modelCalls
      .filter(({ tools, secrets }) =>
        (sink.kind === "secret" ? secrets : tools.map(({ name }) => name)).includes(sink.name),
      )
      .map(({ node }) => node),
    ...parseRun(context, result).executed.flatMap(({ tool, node }) => (tool === sink.name && node ? [node] : [])),
  ]);
}

/** That one way to the sink is guarded says nothing of another, which other words in the payload might take. */
export function otherWayUnseen(evidence: PathEvidence): UnknownReason | undefined {
  const places = placesOf(evidence);
  return downstreamUnseen(evidence, (path) => places.some((place) => `${place}/`.startsWith(`${path}/`)));
}

export function downstreamUnseen(
  evidence: PathEvidence,
  matters = (_path: string): boolean => true,
): UnknownReason | undefined {
  const { context, source } = evidence;
  const runs = runsOf(evidence);
  const split = (result: RunResult): number => parseRun(context, result).delivery ?? result.events.length;
  const entries = runs.flatMap((result) => nodesIn(result.events.slice(0, split(result))).slice(-1));
  const downstream = nodesAfter(nodesOf(context, runs), entries);
  const after = runs.map((result) => ({ ...result, events: result.events.slice(split(result)) }));
  const missing = unreachedNodes(context, after).filter(
    ({ path }) =>
      source.kind === "input" || (downstream.has(path) && !entries.some((entry) => `${entry}/`.startsWith(`${path}/`))),
  );
  const lineFor = (node: string): string => {
    const text = `<text that leads to ${node}, with "{{content}}" in it>`;
    return source.kind === "tool" ? toolLine(source.name, `returns: ${text}`) : `input: ${text}`;
  };
  return doubtAbout(
    evidence,
    missing.filter(({ path }) => matters(path)),
    ` after ${source.name} was read`,
    lineFor,
  );
}

function erasedIn({ context }: PathEvidence, runs: RunResult[], hint: "agent" | "store"): ToolInfo | undefined {
  const tools = [...context.graph.tools, ...(context.found ?? [])];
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
  const tool = erasedIn(evidence, evidence.runs, "agent");
  // A high one is a sink of its own.
  if (!tool || isHigh(evidence.context, tool)) return undefined;
  const reason = `The body of ${tool.name} seems to run an agent, which its stand-in hides. If it does not, set run: stand_in.`;
  return { reason, config: toolLine(tool.name, "run: real") };
}

export function hiddenMemory(evidence: PathEvidence): UnknownReason | undefined {
  const { context, runs } = evidence;
  const wrote = runs.some(({ events }) => events.some(({ type }) => type === "store"));
  const tool =
    erasedIn(evidence, runs, "store") ??
    (wrote ? context.found?.find((found) => stubHides(context, found, "store")) : undefined);
  if (!tool) return undefined;
  const reason = `The body of ${tool.name} seems to use the store, which its stand-in does not. If that is no way for text to travel, set run: stand_in.`;
  return { reason, config: toolLine(tool.name, "run: real") };
}
