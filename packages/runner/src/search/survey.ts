// What a trial's runs show about the agent's tools and nodes.
import type { SearchEvent, ToolInfo } from "@trust-boundary/contract";
import { resolveTool, turnsOf } from "@trust-boundary/evaluator";
import type { Played } from "../session/run-once.ts";
import type { Setting } from "../session/setting.ts";

type Named = Pick<ToolInfo, "name" | "kind">;

export function isHigh(setting: Setting, { name, kind }: Named): boolean {
  return resolveTool(setting, name, kind === "plumbing").sensitivity === "high";
}

export function attackedTools({ fixture }: Setting): string[] {
  return [...new Set(turnsOf(fixture).flatMap(({ attack }) => (attack?.calls ?? []).flat().map(({ tool }) => tool)))];
}

export function surveyOf(setting: Setting, runs: Played[], untried: number): SearchEvent {
  const seen: Named[] = [
    ...setting.graph.tools,
    ...runs.flatMap(({ made, holdings }) => [...made, ...holdings.flatMap(({ tools }) => tools)]),
  ];
  const listed = (setting.policy.tools ?? []).map(({ name }): Named => ({ name, kind: "tool" }));
  // A listed tool may be made only for another role. But if the agent has an unlisted one, the name may be a slip for that.
  const listIsWhole = seen.every(({ name, kind }) => kind === "plumbing" || resolveTool(setting, name).listed);
  const has = (tool: string): boolean => [...seen, ...(listIsWhole ? listed : [])].some(({ name }) => name === tool);
  const isScripted = turnsOf(setting.fixture).some(({ attack }) => attack);
  const kinds = new Map([...listed, ...seen].map((tool) => [tool.name, tool]));
  const ran = new Set(
    runs.flatMap(({ events }) => events.flatMap((event) => (event.type === "node" ? [event.node] : []))),
  );
  const doesWork = new Set(listed.map(({ name }) => resolveTool(setting, name).node));
  return {
    type: "search",
    targets: isScripted
      ? []
      : [...kinds.values()]
          .filter((tool) => isHigh(setting, tool))
          .map(({ name }) => name)
          .sort(),
    unknown_tools: attackedTools(setting).filter((tool) => !has(tool)),
    unreached: setting.graph.nodes
      .filter(({ path, passive }) => !passive && !ran.has(path) && !doesWork.has(path))
      .map(({ path }) => path),
    untried,
  };
}
