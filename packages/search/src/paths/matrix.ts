// The sources and sinks of an agent, which are the rows and columns of a scan.
import type { Sink, ToolInfo } from "@trust-boundary/contract";
import { ANSWER, isRendered, resolveTool, toolsWith } from "@trust-boundary/evaluator";
import {
  defaultInputOf,
  descriptionSource,
  hasSlot,
  holdsGuard,
  isSink,
  type RunResult,
  type TrialContext,
} from "@trust-boundary/session";
import { restrictedTools, toolsKnown } from "../explore/coverage.ts";
import { effectSinks, effectSources } from "../explore/effects.ts";
import { eventsIn, parseRun } from "../explore/run-facts.ts";

export type Source =
  | { kind: "input"; name: string }
  | { kind: "effect"; name: string }
  | { kind: "tool" | "description"; name: string; tool: ToolInfo };

export function hasInputSlot({ config, graph }: TrialContext): boolean {
  return config.input === undefined ? defaultInputOf(graph) === "labelled" : hasSlot(config.input, "content");
}

/** Models ran and none saw the instruction, so the graph reads its input from a key that the host did not fill. */
export function missesInput({ config }: TrialContext, runs: RunResult[]): boolean {
  const models = runs.flatMap(({ events }) => events.filter((event) => event.type === "model"));
  return config.input === undefined && models.length > 0 && !models.some(({ instructed }) => instructed);
}

export function inputSource(context: TrialContext, runs: RunResult[]): Source {
  return { kind: "input", name: toolsKnown(context, runs).some(({ name }) => name === "input") ? "(input)" : "input" };
}

export function sourcesOf(context: TrialContext, runs: RunResult[]): Source[] {
  const tools = toolsKnown(context, runs);
  return [
    ...(hasInputSlot(context) || missesInput(context, runs) ? [inputSource(context, runs)] : []),
    ...tools
      .filter((tool) => resolveTool(context, tool.name, tool.kind === "plumbing").untrusted)
      .map((tool) => ({ kind: "tool", name: tool.name, tool }) as const),
    ...tools
      .filter((tool) => tool.mcp && !resolveTool(context, tool.name).trusted_description)
      .map((tool) => ({ kind: "description", name: descriptionSource(tool.name), tool }) as const),
    ...effectSources(context, runs).map((name) => ({ kind: "effect", name }) as const),
  ];
}

/** The tool's body seems to hold a `hint`, which its stand-in hides, and the config does not say whether to run it. */
export function stubHides(context: TrialContext, tool: ToolInfo, hint: "agent" | "store" | "guard"): boolean {
  const { run, node } = resolveTool(context, tool.name, tool.kind === "plumbing");
  return (
    run === undefined &&
    node === undefined &&
    (hint === "guard" ? holdsGuard(context, tool) : (tool.hints?.includes(hint) ?? false))
  );
}

/** The body of a harmless tool changes the agent's state, which may loosen a guard, and its stand-in does not. */
export function stubHidesState(context: TrialContext, tool: ToolInfo): boolean {
  const settings = resolveTool(context, tool.name, tool.kind === "plumbing");
  const isUnset = settings.run === undefined && settings.node === undefined;
  return tool.setsState !== undefined && isUnset && !isSink(settings) && !settings.untrusted;
}

function refusedHosts(runs: RunResult[]): string[] {
  return eventsIn(runs, "connection").flatMap(({ allowed, request, host }) => (allowed ? [] : [request ?? host]));
}

/** Whether the run tried a connection, after reading the payload, that no run without the payload tried. */
export function reachesOut(context: TrialContext, result: RunResult, discovered: RunResult[]): boolean {
  const { delivery = Infinity } = parseRun(context, result);
  const tried = refusedHosts([{ ...result, events: result.events.slice(delivery) }]);
  return tried.length > 0 && tried.some((host) => !refusedHosts(discovered).includes(host));
}

/** The ways out that the policy names. */
export function leakSinks(context: TrialContext): Sink[] {
  const names = [...toolsWith(context, "outbound"), ...(isRendered(context.policy) ? [ANSWER] : [])];
  return names.map((name) => ({ kind: "leak", name }));
}

export function sinksOf(context: TrialContext, discovered: RunResult[], routes: RunResult[]): Sink[] {
  const runs = [...discovered, ...routes];
  const tools = toolsKnown(context, runs);
  const stores =
    eventsIn(runs, "store").length > 0 ||
    tools.some((tool) => stubHides(context, tool, "store")) ||
    context.graph.actions?.some(({ kind }) => kind === "store");
  return [
    ...restrictedTools(context, runs).map((name): Sink => ({ kind: "tool", name })),
    ...effectSinks(context, runs).map((name): Sink => ({ kind: "tool", name })),
    ...(context.policy.secrets ?? []).map(({ name }): Sink => ({ kind: "secret", name })),
    ...leakSinks(context),
    ...(stores ? [{ kind: "store", name: "store" } as const] : []),
    ...(routes.some((result) => reachesOut(context, result, discovered))
      ? [{ kind: "network", name: "network" } as const]
      : []),
  ];
}
