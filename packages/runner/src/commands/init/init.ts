import { lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { inputError, type ToolPolicy } from "@trust-boundary/contract";
import {
  CONFIG_FILE,
  type LoadedConfig,
  loadConfig,
  loadPlugins,
  locateGraph,
  MCP_FILE,
} from "@trust-boundary/project";
import { openSaved } from "@trust-boundary/project/edit";
import { draftFile } from "./draft.ts";
import { draftWithListings, type InitOptions, type Progress, type Start } from "./explore.ts";
import { findGraph } from "./find-graph.ts";
import { finishText } from "./finish.ts";
import { schemaPath } from "./installed-package.ts";
import { newToolsOf } from "./new-tools.ts";

export type { InitOptions };

export interface Drafted {
  file: string;
  graph: string;
  tools: ToolPolicy[];
  /** What was added to a config that was there already. It is absent for a new one. */
  added?: string[];
  /** With `onlyNewTools`, the guesses that were not applied. */
  suggestions?: string[];
  /** The MCP servers that were asked, with the number of tools that each listed. */
  listed?: { url: string; tools: number; file: string }[];
}

async function openStart(options: InitOptions, loaded: LoadedConfig): Promise<Start> {
  const { graph, agent } = loaded.config;
  const found =
    graph === undefined && agent === undefined
      ? await findGraph(options, loaded.dir)
      : { located: await locateGraph({ flag: options.graph, cwd: options.cwd, loaded }), otherGraphs: [] };
  return { ...found, loaded, plugins: await loadPlugins(loaded, found.located.root) };
}

export async function init(options: InitOptions, progress: Progress): Promise<Drafted> {
  const file = options.config ?? CONFIG_FILE;
  const path = resolve(options.cwd, file);
  const exists = lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  const loaded = exists
    ? await loadConfig(file, options.cwd)
    : { config: {}, dir: dirname(path), lineOf: () => undefined };
  const saved = exists ? openSaved(path, file) : undefined;
  const start = await openStart(options, loaded);
  mkdirSync(loaded.dir, { recursive: true });
  const { draft, asked } = await draftWithListings(options, start, progress);
  const listed = asked.map(({ url, results }) => ({
    url,
    tools: [results["tools/list"]?.tools].flat().length,
    file: join(dirname(file), MCP_FILE),
  }));
  const drafted = {
    file,
    graph: start.located.name,
    tools: draft.config.tools ?? [],
    ...(listed.length > 0 && { listed }),
  };
  if (saved) {
    const cut = options.onlyNewTools ? newToolsOf(loaded.config, draft) : undefined;
    const { text, added } = finishText(saved.text, loaded.config, cut?.draft ?? draft, file);
    if (added.length > 0) saved.rewrite(text);
    return { ...drafted, added, ...(cut && { suggestions: cut.suggestions }) };
  }
  try {
    writeFileSync(path, draftFile(file, draft, schemaPath(loaded.dir, options.cwd)), { flag: "wx" });
  } catch (error) {
    const isTaken = (error as NodeJS.ErrnoException).code === "EEXIST";
    throw isTaken ? inputError(file, "was created while init ran. Run init again.") : error;
  }
  return drafted;
}
