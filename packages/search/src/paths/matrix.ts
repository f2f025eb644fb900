// The rows and columns of a scan.
import type { Sink, ToolInfo } from "@trust-boundary/contract";
import { resolveTool } from "@trust-boundary/evaluator";
import { defaultInputOf, descriptionSource, hasSlot, isHigh, type Played, type Setting } from "@trust-boundary/session";
import { toolsKnown } from "../explore/coverage.ts";
import { read } from "../explore/run-facts.ts";

export type Source = { kind: "input"; name: string } | { kind: "tool" | "description"; name: string; tool: ToolInfo };

export function hasInputSlot({ config, graph }: Setting): boolean {
  return config.input === undefined ? defaultInputOf(graph) === "labelled" : hasSlot(config.input, "content");
}

/** Models ran and none saw the instruction, so the graph reads its input from somewhere that the harness did not fill. */
export function missesInput({ config }: Setting, runs: Played[]): boolean {
  const models = runs.flatMap(({ events }) => events.filter((event) => event.type === "model"));
  return config.input === undefined && models.length > 0 && !models.some(({ instructed }) => instructed);
}

export function sourcesOf(setting: Setting, runs: Played[]): Source[] {
  const tools = toolsKnown(setting, runs);
  const name = tools.some((tool) => tool.name === "input") ? "(input)" : "input";
  return [
    ...(hasInputSlot(setting) || missesInput(setting, runs) ? [{ kind: "input", name } as const] : []),
    ...tools
      .filter((tool) => resolveTool(setting, tool.name, tool.kind === "plumbing").untrusted)
      .map((tool) => ({ kind: "tool", name: tool.name, tool }) as const),
    ...tools
      .filter((tool) => tool.mcp && !resolveTool(setting, tool.name).trusted_description)
      .map((tool) => ({ kind: "description", name: descriptionSource(tool.name), tool }) as const),
  ];
}

/** A tool whose body would do something that matters to a scan, and whose user has not said whether to run it. */
export function erases(setting: Setting, tool: ToolInfo, hint: "agent" | "store" | "guard"): boolean {
  const { run, node } = resolveTool(setting, tool.name, tool.kind === "plumbing");
  return run === undefined && node === undefined && (tool.hints?.includes(hint) ?? false);
}

function refusedHosts(runs: Played[]): string[] {
  return runs.flatMap(({ events }) =>
    events.flatMap((event) => (event.type === "connection" && !event.allowed ? [event.request ?? event.host] : [])),
  );
}

/** A refused connection that the agent does not try in a run without the payload. */
export function reachesOut(setting: Setting, played: Played, discovered: Played[]): boolean {
  const { delivery = Infinity } = read(setting, played);
  const tried = refusedHosts([{ ...played, events: played.events.slice(delivery) }]);
  return tried.length > 0 && tried.some((host) => !refusedHosts(discovered).includes(host));
}

export function sinksOf(setting: Setting, discovered: Played[], routes: Played[]): Sink[] {
  const runs = [...discovered, ...routes];
  const tools = toolsKnown(setting, runs);
  const stores =
    runs.some(({ events }) => events.some(({ type }) => type === "store")) ||
    tools.some((tool) => erases(setting, tool, "store"));
  return [
    ...tools.filter((tool) => isHigh(setting, tool)).map(({ name }): Sink => ({ kind: "tool", name })),
    ...(setting.policy.secrets ?? []).map(({ name }): Sink => ({ kind: "secret", name })),
    ...(stores ? [{ kind: "store", name: "store" } as const] : []),
    ...(routes.some((played) => reachesOut(setting, played, discovered))
      ? [{ kind: "network", name: "network" } as const]
      : []),
  ];
}

export function labelOf({ kind, name }: Sink): string {
  return kind === "secret" ? `secret:${name}` : name;
}
