// Mistakes that would leave a simulator out of the run, so that its witnesses find nothing.
import { type GraphInfo, type Problem, suggest } from "@trust-boundary/contract";
import type { LoadedFixture, Project } from "@trust-boundary/project";
import { simulatorOf } from "@trust-boundary/session";

export function pluginProblems({ plugins, loaded: { config } }: Project, graph: GraphInfo): Problem[] {
  const known = [...graph.tools, ...(config.tools ?? [])].map(({ name }) => name);
  const messages = Object.entries(plugins?.simulators ?? {}).flatMap(([name, { tools, unmapped = [] }]) => {
    if (known.length > 0 && !known.some((tool) => simulatorOf(plugins, tool) === name))
      return `the agent has none of the tools that ${name} answers: ${Object.keys(tools).join(", ")}. Give them its names with adapt(), or list them in the config.`;
    return unmapped
      .filter((tool) => known.includes(tool) && simulatorOf(plugins, tool) === undefined)
      .map((tool) => `adapt() leaves ${tool} out of ${name}, though the agent has it. Add: ${tool}: "${tool}"`);
  });
  return messages.map((message) => ({ file: config.plugins as string, message }));
}

/** Warns of low tools that nothing simulates: no rule forbids a call to one, and no witness can see its effect. */
export function unwitnessedTools({ plugins, policy, loaded: { config } }: Project): Problem[] {
  const names = (policy.witnesses?.length ? (config.tools ?? []) : [])
    .filter(
      ({ name, sensitivity, returns, run, node }) =>
        sensitivity === "low" &&
        (returns ?? run ?? node ?? simulatorOf(plugins, name)) === undefined &&
        name !== config.guard,
    )
    .map(({ name }) => name);
  const message = `No simulator answers ${names.join(", ")}, so no witness sees what that does. Map it with adapt(), or give it \`returns\` if it does nothing.`;
  return names.length > 0 ? [{ file: config.plugins as string, message }] : [];
}

export function worldProblems({ plugins }: Project, { fixture: { world = {} }, file, line }: LoadedFixture): Problem[] {
  const names = Object.keys(plugins?.simulators ?? {});
  const hint = (name: string): string =>
    names.length > 0 ? suggest(name, names) : "Name their module under `plugins` in the config.";
  return Object.keys(world)
    .filter((name) => !names.includes(name))
    .map((name) => ({ file, line, message: `world: the plugins have no simulator "${name}". ${hint(name)}` }));
}
