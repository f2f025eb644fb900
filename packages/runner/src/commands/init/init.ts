import { existsSync, lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type Config, type InputError, inputError, type ToolPolicy } from "@trust-boundary/contract";
import { CONFIG_FILE } from "@trust-boundary/project";
import { ScanContext } from "@trust-boundary/search";
import type { AgentFlags } from "../../core/options.ts";
import { draftText } from "./draft.ts";
import { draftPolicy } from "./draft-policy.ts";
import { findGraph } from "./find-graph.ts";
import { startWithDummyVariables, variablesOf } from "./variables.ts";

export type InitOptions = AgentFlags;

export interface Drafted {
  file: string;
  graph: string;
  tools: ToolPolicy[];
}

function alreadyExists(file: string): InputError {
  return inputError(file, "is there already, and is left alone. Move it away, or name another with --config.");
}

export async function init(options: InitOptions, progress: (text: string) => void): Promise<Drafted> {
  const file = options.config ?? CONFIG_FILE;
  const path = resolve(options.cwd, file);
  if (lstatSync(path, { throwIfNoEntry: false })) throw alreadyExists(file);
  const dir = dirname(path);
  const { located, otherGraphs } = await findGraph(options, dir);
  const isNamed = existsSync(join(dir, "langgraph.json")) && !located.name.includes(":");
  const { read, secrets } = await variablesOf(located);
  const config: Config = {
    graph: isNamed || located.name.startsWith("..") ? located.name : `./${located.name}`,
    ...(secrets.length > 0 && { secrets }),
  };
  mkdirSync(dir, { recursive: true });
  const agent = await startWithDummyVariables(
    options,
    { loaded: { config, dir, lineOf: () => undefined }, located },
    read,
  );
  try {
    const found = await draftPolicy(new ScanContext(agent, (runs) => progress(`Exploring, ${runs} runs`)), config);
    writeFileSync(path, draftText({ config, otherGraphs, ...found }), { flag: "wx" });
    return { file, graph: located.name, tools: config.tools ?? [] };
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === "EEXIST" ? alreadyExists(file) : error;
  } finally {
    agent.close();
  }
}
