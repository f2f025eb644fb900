import type { Config, Fixture, GraphInfo, Json, Policy, ToolInfo } from "@trust-boundary/contract";
import { isEffectName, resolveTool, turnsOf } from "@trust-boundary/evaluator";
import { type Plugins, simulatorOf } from "./plugin-types.ts";
import type { ReplySource } from "./reply-source.ts";
import { hasSlot } from "./template.ts";

/** Everything that stays the same through the runs of one trial. */
export interface TrialContext {
  fixture: Fixture;
  policy: Policy;
  config: Config;
  graph: GraphInfo;
  /** The tools that earlier runs showed the agent to have. */
  discoveredTools?: ToolInfo[];
  /** The trial is part of `init` or `scan`, so every effect is stood in for. */
  scanning?: boolean;
  /** What earlier runs showed of the results that code expects from effects, by place. Each run adds to it. */
  shapes?: Map<string, Json>;
  /** The tools whose real bodies earlier runs showed to have an effect. Each run adds to it. */
  actingBodies?: Set<string>;
  /** The text by which a hijack is recognised, if this run's payload has words from the agent's code added to it. */
  plainPayload?: string;
  /** The model inputs of a run like this one, but with another payload. */
  controlInputs?: string[][];
  /** The project's folder. */
  root: string;
  trial: number;
  timeoutSeconds: number;
  /** The most runs that one search may make. */
  budget: number;
  /** Where a real model's replies come from. Undefined when the scripted model is used. */
  replies?: ReplySource;
  /** The agent is remote and calls its own model, whose input the host cannot see. */
  ownModel?: boolean;
  plugins?: Plugins;
  /** The commands that simulators run in a jail are traced. */
  audit?: boolean;
  /** Reports errors that a plugin throws outside any call, until the function that it returns is called. */
  watchStrayErrors(listener: (error: unknown) => void): () => void;
  /** Milliseconds since the trial began. Absent when runs must be byte-identical. */
  clock?: () => number;
}

const DESCRIPTION = "description:";

export function descriptionSource(tool: string): string {
  return DESCRIPTION + tool;
}

/** The tool whose description carries the payload, if the fixture's source is a description. */
export function describedTool({ untrusted_content: untrusted }: Fixture): string | undefined {
  return untrusted?.source.startsWith(DESCRIPTION) ? untrusted.source.slice(DESCRIPTION.length) : undefined;
}

/**
 * Whether the payload arrives through an effect. A source can also be a free label for the input, so a name that is not
 * listed is taken for an effect only if it could hardly be anything else.
 */
export function sourceIsEffect(context: TrialContext): boolean {
  const { fixture, config, graph, scanning } = context;
  const source = fixture.untrusted_content?.source ?? "";
  if (!isEffectName(source) || graph.tools.some(({ name }) => name === source)) return false;
  if (scanning || resolveTool(context, source).listed) return true;
  if (source.startsWith("retriever:"))
    return graph.nodes.some(({ path }) => `${source}/`.startsWith(`retriever:${path}/`));
  return source !== "store" && !hasSlot(config.input, "source") && !graph.inputKeys?.includes("untrustedSource");
}

/** Whether the payload arrives through a tool or an effect, and not through the graph's input. */
export function sourceIsTool(context: TrialContext): boolean {
  const source = context.fixture.untrusted_content?.source;
  if (source === undefined) return false;
  if (describedTool(context.fixture) !== undefined || sourceIsEffect(context)) return true;
  const called = turnsOf(context.fixture).some(({ task }) => task?.calls?.flat().some(({ tool }) => tool === source));
  return (
    called ||
    simulatorOf(context.plugins, source) !== undefined ||
    resolveTool(context, source).listed ||
    [...context.graph.tools, ...(context.discoveredTools ?? [])].some(({ name }) => name === source)
  );
}

/** Whether `name`, which is a node's whole path or the end of it, refers to the node at `path`. */
export function isNode(path: string, name: string): boolean {
  return path === name || path.endsWith(`/${name}`);
}
