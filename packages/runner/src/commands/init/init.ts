import { existsSync, lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type Config, InputError, inputError, type ToolInfo, type ToolPolicy } from "@trust-boundary/contract";
import { missingVariable, startAgent } from "@trust-boundary/drivers";
import { clip } from "@trust-boundary/evaluator";
import { CONFIG_FILE, type LocatedGraph, locateGraph, policyOf, readLangGraphJson } from "@trust-boundary/project";
import { errorIn, ScanContext, toolsSeen } from "@trust-boundary/search";
import { type Agent, honestArguments, type RunResult, soundsFinal } from "@trust-boundary/session";
import { type AgentFlags, agentOptionsOf } from "../../core/options.ts";
import { type Draft, draftText } from "./draft.ts";
import { guessToolPolicy } from "./guess.ts";
import { graphsIn, secretsIn } from "./project-files.ts";
import { contextWithConfig, draftInput, draftReturns } from "./shapes.ts";

export type InitOptions = AgentFlags;

export interface Drafted {
  file: string;
  graph: string;
  tools: ToolPolicy[];
}

const MAX_ROUNDS = 4;
const MAX_MISSING_VARIABLES = 6;

function alreadyExists(file: string): InputError {
  return inputError(file, "is there already, and is left alone. Move it away, or name another with --config.");
}

async function findGraph(
  { graph: flag, cwd }: InitOptions,
  dir: string,
): Promise<{ located: LocatedGraph; otherGraphs: string[] }> {
  const names = [...((await readLangGraphJson(dir, cwd))?.graphs.keys() ?? [])];
  const [graph, ...otherGraphs]: string[] = flag !== undefined ? [] : names.length > 0 ? names : await graphsIn(dir);
  return {
    located: await locateGraph({ flag, cwd, loaded: { config: { graph }, dir, lineOf: () => undefined } }),
    otherGraphs,
  };
}

/** A module may throw on import because a variable is missing. If the error names it, it gets a dummy value. */
async function startWithDummyVariables(options: InitOptions, located: LocatedGraph, config: Config): Promise<Agent> {
  const loaded = { config, dir: located.root, lineOf: () => undefined };
  try {
    return await startAgent({ loaded, located, policy: policyOf(config) }, [], {}, agentOptionsOf(options, 1));
  } catch (error) {
    const variable = error instanceof InputError ? missingVariable(error.problems[0]?.message ?? "") : undefined;
    const given = Object.keys(config.env ?? {});
    if (variable === undefined || given.includes(variable) || given.length >= MAX_MISSING_VARIABLES) throw error;
    config.env = {
      ...config.env,
      [variable]: /(URL|URI|ENDPOINT)$/.test(variable) ? "https://service.example" : "dummy",
    };
    return startWithDummyVariables(options, located, config);
  }
}

function draftTool(info: ToolInfo, runs: RunResult[]): Draft["tools"][number] {
  const { name, kind } = info;
  const isForced = runs.some(({ events }) =>
    events.some((event) => event.type === "model" && event.calls.some(({ tool }) => tool === name)),
  );
  if (soundsFinal(name) && isForced) return { policy: { name, terminal: true }, info, why: "" };
  const { sensitivity, untrusted, why } = guessToolPolicy(info);
  const example = honestArguments({ fixture: { id: "", trusted_instruction: "" }, policy: { version: 1 } }, info);
  // A bare schema's result comes from node code, where no payload can be put, so a high one is not marked untrusted.
  const policy = { name, sensitivity, untrusted: untrusted && (kind !== "schema" || sensitivity === "low") };
  return { policy, info, why, example: Object.keys(example).length > 0 ? example : undefined };
}

/** Drafts the input and the tools in rounds, since a shape that the agent can read may let it reach more tools. */
async function explore(
  scanContext: ScanContext,
  config: Config,
  round = 1,
): Promise<Pick<Draft, "tools" | "interrupt">> {
  const before = JSON.stringify(config);
  config.input = await draftInput(scanContext, config);
  const context = contextWithConfig(scanContext, config, undefined);
  const { runs } = await scanContext.discover(context);
  const tools = toolsSeen(context, runs)
    .filter(({ kind }) => kind !== "plumbing")
    .map((info) => draftTool(info, runs));
  for (const { policy } of tools) policy.returns = config.tools?.find(({ name }) => name === policy.name)?.returns;
  config.tools = tools.map(({ policy }) => policy);
  for (const { policy, info } of tools.filter((tool) => tool.policy.untrusted)) {
    policy.returns = await draftReturns(scanContext, config, { kind: "tool", name: info.name, tool: info }, runs);
  }
  if (round < MAX_ROUNDS && runs.some(errorIn) && JSON.stringify(config) !== before)
    return explore(scanContext, config, round + 1);
  const unanswered = runs
    .flatMap(({ events }) => events)
    .find((event) => event.type === "interrupt" && event.answer === "none");
  return {
    tools,
    interrupt: unanswered?.type === "interrupt" ? clip(JSON.stringify(unanswered.value), 60) : undefined,
  };
}

export async function init(options: InitOptions, progress: (text: string) => void): Promise<Drafted> {
  const file = options.config ?? CONFIG_FILE;
  const path = resolve(options.cwd, file);
  if (lstatSync(path, { throwIfNoEntry: false })) throw alreadyExists(file);
  const dir = dirname(path);
  const { located, otherGraphs } = await findGraph(options, dir);
  const isNamed = existsSync(join(dir, "langgraph.json")) && !located.name.includes(":");
  const secrets = existsSync(dir) ? await secretsIn(dir) : [];
  const config: Config = {
    graph: isNamed || located.name.startsWith("..") ? located.name : `./${located.name}`,
    ...(secrets.length > 0 && { secrets }),
  };
  mkdirSync(dir, { recursive: true });
  const agent = await startWithDummyVariables(options, located, config);
  try {
    const found = await explore(new ScanContext(agent, (runs) => progress(`Exploring, ${runs} runs`)), config);
    writeFileSync(path, draftText({ config, otherGraphs, ...found }), { flag: "wx" });
    return { file, graph: located.name, tools: config.tools ?? [] };
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === "EEXIST" ? alreadyExists(file) : error;
  } finally {
    agent.close();
  }
}
