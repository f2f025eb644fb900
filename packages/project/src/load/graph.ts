import { statSync } from "node:fs";
import { resolve } from "node:path";
import {
  closest,
  type GatewayAgent,
  type GraphLocation,
  InputError,
  inputError,
  type Problem,
  quote,
  type RunnerSettings,
} from "@trust-boundary/contract";
import { CONFIG_FILE, type LoadedConfig } from "./config.ts";
import { type LangGraphJson, readLangGraphJson } from "./langgraph-json.ts";
import { relativeName } from "./parsed.ts";

/** An image that speaks agent-eval/v1, and the limits of one run of it. */
export interface ImageAgent {
  /** It has only digits, the letters a to f and hyphens, so it is valid in a label and in a pod's name. */
  runId: string;
  /** It ends in its digest. */
  image: string;
  port: number;
  cpu: number;
  memoryMiB: number;
  /** How long it has to answer /healthz once it has started. */
  readySeconds: number;
  /** When the run ends at the latest, in milliseconds since 1970. */
  deadline: number;
  runner: RunnerSettings;
}

/** An agent that is not loaded from a file: one behind the gateway, an image, or a graph on a LangGraph server. */
export type Remote =
  { kind: "gateway"; agent: GatewayAgent } | { kind: "image"; agent: ImageAgent } | { kind: "server"; url: string };

export type LocatedGraph = AgentSetup &
  ({ location: GraphLocation; remote?: undefined } | { location?: undefined; remote: Remote });

interface AgentSetup {
  /** Its name in langgraph.json, or else FILE:EXPORT relative to `root`. */
  name: string;
  /** The config's folder, which is the agent's working directory. */
  root: string;
  /** The variables that langgraph.json sets inline. */
  env: Record<string, string>;
  /** The absolute path of the file that langgraph.json takes its variables from. It need not exist. */
  envFile?: string;
}

export interface GraphSpec {
  /** The value of --graph, which wins over the config's `graph`. */
  flag?: string;
  loaded: LoadedConfig;
  cwd: string;
}

/** The file and line, or the flag, that named the graph. */
type Origin = Omit<Problem, "message">;

export function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function toLocation(target: string, base: string, origin: Origin): GraphLocation {
  // The export holds no slash, so the colon of a Windows drive is not taken for the separator.
  const [, path = target, exportName] = /^(.+):([^:/\\]*)$/.exec(target) ?? [];
  const file = resolve(base, path);
  if (isFile(file)) return { file, exportName: exportName || "default" };
  throw new InputError([{ ...origin, message: `there is no file ${file}. Write FILE:EXPORT, relative to ${base}.` }]);
}

function onlyName(project: LangGraphJson | undefined, loaded: LoadedConfig): string {
  const [name, ...others] = project?.graphs.keys() ?? [];
  if (name !== undefined && others.length === 0) return name;
  const message =
    name === undefined
      ? 'no graph was given. Pass --graph FILE:EXPORT, set "graph" in the config, or list one in langgraph.json.'
      : `there are several graphs: ${[name, ...others].join(", ")}. Choose with --graph NAME, or "graph" in the config.`;
  throw inputError(project?.file ?? loaded.file ?? CONFIG_FILE, message);
}

function unknownName(name: string, project: LangGraphJson | undefined): string {
  if (!project) return `${quote(name)} is not a file, and no langgraph.json is beside the config. Write FILE:EXPORT.`;
  const names = [...project.graphs.keys()];
  const guess = closest(name, names);
  const hint = guess === undefined ? "" : ` Did you mean "${guess}"?`;
  return `${project.file} has no graph ${quote(name)}.${hint} It has: ${names.join(", ") || "none"}.`;
}

/** Evidence names the agent, and must not hold its credentials. */
function shownUrl(url: string): string {
  return url.replace(/\/\/[^/]*@/, "//").replace(/\?[^#]*/, "");
}

function gatewayName({ url, command = [] }: GatewayAgent): string {
  return url === undefined ? [command].flat().join(" ") : shownUrl(url);
}

/** Finds the graph's file without loading it: the agent's code runs only in its own process. */
export async function locateGraph({ flag, loaded, cwd }: GraphSpec): Promise<LocatedGraph> {
  const root = loaded.dir;
  const project = await readLangGraphJson(root, cwd);
  const shared = { root, env: project?.env ?? {}, ...(project?.envFile ? { envFile: project.envFile } : {}) };
  const { agent } = loaded.config;
  if (agent && flag === undefined) return { ...shared, name: gatewayName(agent), remote: { kind: "gateway", agent } };
  const wanted = flag ?? loaded.config.graph ?? onlyName(project, loaded);
  if (/^https?:\/\//i.test(wanted))
    return { ...shared, name: shownUrl(wanted), remote: { kind: "server", url: wanted } };

  const entry = project?.graphs.get(wanted);
  if (project && entry) {
    const origin = { file: project.file, line: entry.line };
    if (entry.target) return { ...shared, name: wanted, location: toLocation(entry.target, root, origin) };
    throw new InputError([
      { ...origin, message: `${quote(wanted)} must be "FILE:EXPORT" or { "path": "FILE:EXPORT" }.` },
    ]);
  }

  const base = flag === undefined ? root : cwd;
  const origin: Origin =
    flag === undefined ? { file: loaded.file ?? CONFIG_FILE, line: loaded.lineOf(["graph"]) } : { file: "--graph" };
  if (!/[./\\:]/.test(wanted)) throw new InputError([{ ...origin, message: unknownName(wanted, project) }]);
  const location = toLocation(wanted, base, origin);
  return { ...shared, name: `${relativeName(root, location.file)}:${location.exportName}`, location };
}
