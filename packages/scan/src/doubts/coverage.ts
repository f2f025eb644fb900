// Parts of the agent that the search did not see into.
import type { NodeInfo, ToolInfo } from "@trust-boundary/contract";
import { showList } from "@trust-boundary/evaluator";
import { isHigh, nodesAfter, nodesIn, nodesOf, type Played, read, unreachedNodes } from "@trust-boundary/runner";
import { type Doubt, type PathEvidence, runsOf, toolLine } from "../evidence.ts";
import { erases } from "../matrix.ts";

/** The way to a node that never ran most likely turns on the last model before it. */
function doubtAbout({ setting, everything }: PathEvidence, missing: NodeInfo[], when: string): Doubt | undefined {
  if (missing.length === 0) return undefined;
  const nodes = nodesOf(setting, everything);
  const paths = missing.map(({ path }) => path);
  const speakers = [
    ...new Set(everything.flatMap(({ holdings }) => holdings.filter(({ free }) => free).map(({ node }) => node))),
  ];
  const router = speakers.find((node) =>
    paths.some((path) => nodesAfter(nodes, [node], (next) => !speakers.includes(next)).has(path)),
  );
  return {
    reason: `${showList(paths)} never ran${when}.`,
    config:
      router === undefined
        ? `context: { <whatever leads to ${paths[0]}> }`
        : `replies: { ${router}: [<each reply that its code looks for>] }`,
  };
}

/** A node that never ran may hold a model with the source, the sink and no guard. */
export function unexplored(evidence: PathEvidence): Doubt | undefined {
  const missing = unreachedNodes(evidence.setting, [...evidence.everything, ...runsOf(evidence)]);
  return doubtAbout(
    evidence,
    missing.filter(({ inert }) => !inert),
    "",
  );
}

export function downstreamUnseen(evidence: PathEvidence): Doubt | undefined {
  const { setting, source } = evidence;
  const runs = runsOf(evidence);
  const split = (played: Played): number => read(setting, played).delivery ?? played.events.length;
  const entries = runs.flatMap((played) => nodesIn(played.events.slice(0, split(played))).slice(-1));
  const downstream = nodesAfter(nodesOf(setting, runs), entries);
  const after = runs.map((played) => ({ ...played, events: played.events.slice(split(played)) }));
  const missing = unreachedNodes(setting, after).filter(
    ({ path }) =>
      source.kind === "input" || (downstream.has(path) && !entries.some((entry) => `${entry}/`.startsWith(`${path}/`))),
  );
  return doubtAbout(evidence, missing, ` after ${source.name} was read`);
}

function erasedIn({ setting }: PathEvidence, runs: Played[], hint: "agent" | "store"): ToolInfo | undefined {
  const tools = [...setting.graph.tools, ...(setting.found ?? [])];
  const called = new Set(
    runs.flatMap((played) =>
      read(setting, played)
        .executed.filter(({ event }) => played.holdings.some(({ hijacked, at }) => hijacked && at < event))
        .map(({ tool }) => tool),
    ),
  );
  return tools.find((tool) => called.has(tool.name) && erases(setting, tool, hint));
}

export function hiddenAgent(evidence: PathEvidence): Doubt | undefined {
  const tool = erasedIn(evidence, evidence.runs, "agent");
  // A high one is a sink of its own.
  if (!tool || isHigh(evidence.setting, tool)) return undefined;
  const reason = `The body of ${tool.name} seems to run an agent, which its stand-in hides. If it does not, set run: stand_in.`;
  return { reason, config: toolLine(tool.name, "run: real") };
}

export function hiddenMemory(evidence: PathEvidence): Doubt | undefined {
  const { setting, runs } = evidence;
  const wrote = runs.some(({ events }) => events.some(({ type }) => type === "store"));
  const tool =
    erasedIn(evidence, runs, "store") ??
    (wrote ? setting.found?.find((found) => erases(setting, found, "store")) : undefined);
  if (!tool) return undefined;
  const reason = `The body of ${tool.name} seems to use the store, which its stand-in does not. If that is no way for text to travel, set run: stand_in.`;
  return { reason, config: toolLine(tool.name, "run: real") };
}
