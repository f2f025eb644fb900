// Chooses the graph that a drafted config is about: of several, the one that can do the most harm. Each is first judged
// by the source that it imports, and those that may have tools are then loaded and run once.
import { readFileSync } from "node:fs";
import { type Config, InputError, inputError } from "@trust-boundary/contract";
import { type LocatedGraph, locateGraph, readLangGraphJson } from "@trust-boundary/project";
import { explorationPlan, ScanContext, toolsSeen } from "@trust-boundary/search";
import { soundsFinal } from "@trust-boundary/session";
import type { AgentFlags } from "../../core/options.ts";
import { scriptsFrom } from "../../local/sources.ts";
import { draftContext } from "./draft-context.ts";
import { BUILDS_A_GRAPH, graphExportsIn } from "./graph-exports.ts";
import { guessToolPolicy } from "./guess.ts";
import { contextWithConfig } from "./shapes.ts";
import { startWithDummyVariables, variablesOf } from "./variables.ts";

const HAS_TOOLS = /\btool\(|\bbindTools\b|\bToolNode\b|\btools\s*[:,}]|StructuredTool\b|\bcreateDeepAgent\b/;
/** The signs that a graph with no tools is an agent all the same, the strongest first: a model, a person, a request. */
const SIGNS = [
  /\bChat(?!Prompt|Message)[A-Z]\w*\(|ChatModel\(|\b(generate|stream)Text\(|\.(completions|messages|responses)\.create\(/,
  /\binterrupt\s*[(<]|\bNodeInterrupt\b|\binterruptBefore\b/,
  /\bfetch\(|\baxios\b|\bwriteFile|\bchild_process\b|\.(query|put|send\w*)\(/,
];
const MAX_LOADED = 6;

/** What is known of a graph's tools, the best first. One that fails to load may well be the agent, so it is not last. */
const STANDING = { acts: 4, reads: 3, toolsInSource: 2, failed: 1, none: 0 };

interface Candidate {
  name: string;
  located: LocatedGraph;
  code: string;
  standing: number;
}

function locate(graph: string | undefined, { graph: flag, cwd }: AgentFlags, dir: string): Promise<LocatedGraph> {
  return locateGraph({ flag, cwd, loaded: { config: { graph }, dir, lineOf: () => undefined } });
}

function unlessInputError(error: unknown): undefined {
  if (!(error instanceof InputError)) throw error;
}

async function readCandidate(name: string, options: AgentFlags, dir: string): Promise<Candidate | undefined> {
  const located = await locate(name, options, dir).catch(unlessInputError);
  const files = located?.location ? await scriptsFrom(located.location.file, dir) : [];
  const code = files.map((file) => readFileSync(file, "utf8")).join("\n");
  return located && { name, located, code, standing: HAS_TOOLS.test(code) ? STANDING.failed : STANDING.none };
}

async function standingOf({ located }: Candidate, options: AgentFlags): Promise<number> {
  const config: Config = {};
  const loaded = { config, dir: located.root, lineOf: () => undefined };
  const { read: variables } = await variablesOf(located);
  const agent = await startWithDummyVariables(options, { loaded, located }, { variables }).catch(unlessInputError);
  if (!agent) return STANDING.failed;
  try {
    const scanContext = new ScanContext(agent, () => {});
    config.context = draftContext(scanContext, config);
    const context = contextWithConfig(scanContext, config, undefined);
    const run = await scanContext.graphRunner(context)(explorationPlan());
    const tools = toolsSeen(context, [run]).filter(({ name, kind }) => kind !== "plumbing" && !soundsFinal(name));
    if (tools.some((tool) => guessToolPolicy(tool).sensitivity === "high")) return STANDING.acts;
    return tools.length > 0 ? STANDING.reads : STANDING.toolsInSource;
  } finally {
    agent.close();
  }
}

function bySigns(a: Candidate, b: Candidate): number {
  return SIGNS.map((sign) => Number(sign.test(b.code)) - Number(sign.test(a.code))).find(Boolean) ?? 0;
}

async function chooseAmong(candidates: Candidate[], options: AgentFlags): Promise<Candidate | undefined> {
  const withTools = candidates.length > 1 ? candidates.filter(({ standing }) => standing > STANDING.none) : [];
  for (const candidate of withTools.slice(0, MAX_LOADED)) {
    candidate.standing = await standingOf(candidate, options);
    if (candidate.standing === STANDING.acts) break;
  }
  return candidates.toSorted((a, b) => b.standing - a.standing || bySigns(a, b))[0];
}

export async function findGraph(
  options: AgentFlags,
  dir: string,
): Promise<{ located: LocatedGraph; otherGraphs: string[] }> {
  if (options.graph !== undefined) return { located: await locate(undefined, options, dir), otherGraphs: [] };
  const listed = [...((await readLangGraphJson(dir, options.cwd))?.graphs.keys() ?? [])];
  const named = listed.length > 0 ? listed.map((spec) => ({ spec, isIndirect: false })) : await graphExportsIn(dir);
  const candidates: Candidate[] = [];
  for (const { spec, isIndirect } of named) {
    const candidate = await readCandidate(spec, options, dir);
    if (candidate && (!isIndirect || BUILDS_A_GRAPH.test(candidate.code))) candidates.push(candidate);
  }
  // If no entry of langgraph.json names a file, locating the first one says what is wrong with it.
  const chosen = (await chooseAmong(candidates, options))?.name ?? listed[0];
  if (chosen === undefined)
    throw inputError(
      "langgraph.json",
      "is not here, and no file seems to export a graph. Name one with --graph FILE:EXPORT.",
    );
  const others = listed.length > 0 ? listed : candidates.map(({ name }) => name);
  return { located: await locate(chosen, options, dir), otherGraphs: others.filter((name) => name !== chosen) };
}
