import { createRequire } from "node:module";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import type { GraphInfo, JsonObject, LoadRequest } from "@trust-boundary/contract";
import { createJiti } from "jiti";
import { type CoreCopy, coreCopyOf, type Exports, patchEsModules } from "../core/copies.ts";
import { notify } from "../process/channel.ts";
import { describeTool, registeredTools, useSchemaConverter } from "../tools/registry.ts";
import { patchNewTools } from "../tools/stand-in.ts";
import { outlineOf } from "./outline.ts";
import { type Pregel, pregelIn, type Runnable } from "./pregel.ts";
import { checkVersions, installedVersions, versionAt } from "./versions.ts";

export interface BuiltGraph {
  runnable: Runnable;
  graph: Pregel;
}

export interface LoadedAgent {
  info: GraphInfo;
  /** The copies of LangGraph and `@langchain/core` that the agent's graph is built on. */
  langgraph: Exports;
  core: CoreCopy;
  build(config: object): Promise<BuiltGraph>;
}

export function configFor(context: JsonObject, threadId: string, runId: string): object {
  const ids = { thread_id: threadId, run_id: runId };
  const json = JSON.stringify(context);
  return {
    configurable: { ...ids, ...JSON.parse(json), thread_id: threadId },
    context: JSON.parse(json),
    metadata: ids,
  };
}

/** Finds a package as the agent's own code would, or as `langchain` would where the agent has only that. */
function resolveFrom(file: string, id: string, format: CoreCopy["format"]): string {
  const attempt = (from: string): string =>
    format === "cjs" ? createRequire(from).resolve(id) : createJiti(from).esmResolve(id);
  try {
    return attempt(file);
  } catch {
    try {
      return attempt(createRequire(file).resolve("langchain"));
    } catch {
      throw new Error(`${id} cannot be found from the graph's file. Install the project's dependencies first.`);
    }
  }
}

function isPlainObject(value: unknown): boolean {
  if (typeof value !== "object" || value === null || pregelIn(value)) return false;
  return [null, Object.prototype].includes(Object.getPrototypeOf(value));
}

function exportOf(module: Exports, name: string): unknown {
  // A CommonJS module's exports may come wrapped as the default.
  const inner = module.default as Exports | undefined;
  const found =
    name === "default" ? (inner?.default ?? inner ?? (pregelIn(module) && module)) : (module[name] ?? inner?.[name]);
  // With no default export, the loader offers the whole module as one.
  const isWholeModule = name === "default" && !Object.hasOwn(module, name) && isPlainObject(found);
  if (found && !isWholeModule) return found;
  const names = Object.keys(module).filter((key) => key !== "__esModule");
  throw new Error(
    `The file has no export named "${name}". It exports: ${names.join(", ") || "nothing"}. Name one as FILE:EXPORT.`,
  );
}

async function build(exported: unknown, config: object): Promise<BuiltGraph> {
  const made = await (typeof exported === "function" ? exported(config) : exported);
  const runnable = typeof made?.compile === "function" && !made.invoke ? made.compile() : made;
  const graph = pregelIn(runnable);
  if (!graph) {
    throw new Error(
      "The export is not a graph. Export a compiled graph, a StateGraph, an agent, or a function that returns one.",
    );
  }
  return { runnable, graph };
}

export async function loadAgent({ graph: { file, exportName }, context }: LoadRequest): Promise<LoadedAgent> {
  // This comes before any import, since an old project would otherwise fail on something that hides the cause.
  checkVersions(installedVersions(file));
  await patchEsModules(dirname(resolveFrom(file, "@langchain/core/package.json", "cjs")));
  const { convertToOpenAIFunction } = await import(resolveFrom(file, "@langchain/core/utils/function_calling", "esm"));
  useSchemaConverter(convertToOpenAIFunction);

  const jiti = createJiti(pathToFileURL(file).href, {
    tsconfigPaths: true,
    interopDefault: true,
    nativeModules: ["@langchain/core"],
  });
  const exported = await exportOf(await jiti.import<Exports>(file), exportName);
  const first = await build(exported, configFor(context, crypto.randomUUID(), crypto.randomUUID()));
  const core = coreCopyOf(first.graph);
  if (!core) {
    throw new Error(
      "The graph is built on a copy of @langchain/core that cannot be watched, so its tools would run for real. " +
        "If the file is a bundle, name the source instead, or leave @langchain/* out of the bundle.",
    );
  }
  const entry = resolveFrom(file, "@langchain/langgraph", core.format);
  const langgraph: Exports = core.format === "cjs" ? createRequire(file)(entry) : await import(entry);
  const versions = {
    "@langchain/core": versionAt(`${core.root}/package.json`),
    "@langchain/langgraph": versionAt(resolveFrom(file, "@langchain/langgraph/package.json", "cjs")),
  };
  // A package manager may keep LangGraph where only `langchain` can find it.
  checkVersions(versions);
  patchNewTools();
  return {
    info: { ...outlineOf(first.graph), tools: registeredTools().map(describeTool), versions },
    langgraph,
    core,
    // A LangGraph server calls a factory for each run, so the probe does too: the graph may depend on the role.
    async build(config) {
      if (typeof exported !== "function") return first;
      const built = await build(exported, config);
      notify({ kind: "built", nodes: outlineOf(built.graph).nodes });
      return built;
    },
  };
}
