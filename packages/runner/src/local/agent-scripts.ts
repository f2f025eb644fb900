import { loadConfig, locateGraph } from "@trust-boundary/project";
import type { CommonOptions } from "../core/options.ts";
import { scriptsFrom } from "./sources.ts";

/** The project's own scripts that the graph may load. An agent that is not loaded from a file has none. */
export async function agentScripts({
  cwd,
  config,
  graph,
}: Pick<CommonOptions, "cwd" | "config" | "graph">): Promise<string[]> {
  const { location, root } = await locateGraph({ flag: graph, loaded: await loadConfig(config, cwd), cwd });
  return location ? scriptsFrom(location.file, root) : [];
}
