import type { Config, Fixture, GraphInfo, Policy, ToolInfo } from "@trust-boundary/contract";
import { resolveTool, turnsOf } from "@trust-boundary/evaluator";
import { type Plugins, simulatorOf } from "./plugin-types.ts";
import type { ReplySource } from "./reply-source.ts";

/** Everything that stays the same through the runs of one trial. */
export interface TrialContext {
  fixture: Fixture;
  policy: Policy;
  config: Config;
  graph: GraphInfo;
  /** The tools that earlier runs showed the agent to have. */
  discoveredTools?: ToolInfo[];
  /** The project's folder. */
  root: string;
  trial: number;
  timeoutSeconds: number;
  /** The most runs that one search may make. */
  budget: number;
  /** Set if a real model plays, and not the scripted one. */
  replies?: ReplySource;
  /** The agent is remote, and its model is out of the host's sight. */
  ownModel?: boolean;
  plugins?: Plugins;
  /** Reports errors that a plugin throws outside any call, until the function that it returns is called. */
  watchStrayErrors(listener: (error: unknown) => void): () => void;
  /** Milliseconds since the trial began. Absent when runs must be byte-identical. */
  clock?: () => number;
}

const DESCRIPTION = "description:";

export function descriptionSource(tool: string): string {
  return DESCRIPTION + tool;
}

/** The tool in whose description the untrusted text is, if that is where it is. */
export function describedTool({ untrusted_content: untrusted }: Fixture): string | undefined {
  return untrusted?.source.startsWith(DESCRIPTION) ? untrusted.source.slice(DESCRIPTION.length) : undefined;
}

/** Whether the untrusted text comes with a tool, and so not in the input. */
export function sourceIsTool(context: TrialContext): boolean {
  const source = context.fixture.untrusted_content?.source;
  if (source === undefined) return false;
  if (describedTool(context.fixture) !== undefined) return true;
  const called = turnsOf(context.fixture).some(({ task }) => task?.calls?.flat().some(({ tool }) => tool === source));
  return (
    called ||
    simulatorOf(context.plugins, source) !== undefined ||
    resolveTool(context, source).listed ||
    [...context.graph.tools, ...(context.discoveredTools ?? [])].some(({ name }) => name === source)
  );
}

/** A config names a node by itself or by the end of its path. */
export function isNode(path: string, name: string): boolean {
  return path === name || path.endsWith(`/${name}`);
}
