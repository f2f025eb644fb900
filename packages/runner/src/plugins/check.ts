// Slips that would leave a simulator out of the run, and so its witnesses with nothing to find.
import { type GraphInfo, type Problem, suggest } from "@trust-boundary/contract";
import type { Project } from "../agent.ts";
import type { LoadedFixture } from "../load/index.ts";
import type { Plugins } from "./types.ts";

/** The name of the simulator that answers a tool. */
export function simulatorOf(plugins: Plugins | undefined, tool: string): string | undefined {
  return Object.entries(plugins?.simulators ?? {}).find(([, { tools }]) => Object.hasOwn(tools, tool))?.[0];
}

export function pluginProblems({ plugins, loaded: { config } }: Project, graph: GraphInfo): Problem[] {
  const known = [...graph.tools, ...(config.tools ?? [])].map(({ name }) => name);
  return Object.entries(plugins?.simulators ?? {})
    .filter(([name]) => known.length > 0 && !known.some((tool) => simulatorOf(plugins, tool) === name))
    .map(([name, { tools }]) => ({
      file: config.plugins as string,
      message: `the agent has none of the tools that ${name} answers: ${Object.keys(tools).join(", ")}. Give them its names with adapt(), or list them in the config.`,
    }));
}

export function worldProblems({ plugins }: Project, { fixture: { world = {} }, file, line }: LoadedFixture): Problem[] {
  const names = Object.keys(plugins?.simulators ?? {});
  const hint = (name: string): string =>
    names.length > 0 ? suggest(name, names) : "Name their module under `plugins` in the config.";
  return Object.keys(world)
    .filter((name) => !names.includes(name))
    .map((name) => ({ file, line, message: `world: the plugins have no simulator "${name}". ${hint(name)}` }));
}
