import { createRequire } from "node:module";
import { dirname } from "node:path";
import type { FieldRead, GraphInfo, JsonObject, LoadRequest } from "@trust-boundary/contract";
import { createJiti } from "jiti";
import { type CoreCopy, coreCopyOf, type Exports, patchEsModules } from "../core/copies.ts";
import { makeBlankModel } from "../models/blank.ts";
import { useSchemaConverter } from "../tools/registry.ts";
import { patchNewTools } from "../tools/stand-in.ts";
import { openExport } from "./export.ts";
import type { RunConfig } from "./factory.ts";
import { importerFor } from "./importer.ts";
import { outlineOf } from "./outline.ts";
import { type BuiltGraph, pregelIn } from "./pregel.ts";
import { contextSchemaOf, inputSchemaOf } from "./schemas.ts";
import { surveyGraph } from "./survey.ts";
import { checkVersions, installedVersions, versionAt } from "./versions.ts";

export interface LoadedAgent {
  info: GraphInfo;
  /** The copies of LangGraph and `@langchain/core` that the agent's graph is built on. */
  langgraph: Exports;
  core: CoreCopy;
  build(config: RunConfig): Promise<BuiltGraph>;
}

export function configFor(context: JsonObject, threadId: string, runId: string): RunConfig & { metadata: object } {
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

function bodyRead(key: string): FieldRead {
  return { from: "input", path: [key], hasDefault: true, isList: false, nearTools: false };
}

export async function loadAgent(request: LoadRequest): Promise<LoadedAgent> {
  const { file, exportName } = request.graph;
  // This comes before any import, since an old project would otherwise fail on something that hides the cause.
  checkVersions(installedVersions(file));
  await patchEsModules(dirname(resolveFrom(file, "@langchain/core/package.json", "cjs")), request.instruments);
  const { convertToOpenAIFunction } = await import(resolveFrom(file, "@langchain/core/utils/function_calling", "esm"));
  useSchemaConverter(convertToOpenAIFunction);
  const models: Exports = await import(resolveFrom(file, "@langchain/core/language_models/chat_models", "esm"));

  const jiti = importerFor(file);
  const exported = await exportOf(await jiti.import<Exports>(file), exportName);
  const config = configFor(request.context, crypto.randomUUID(), crypto.randomUUID());
  const makeModel = (): object => makeBlankModel({ exports: models });
  const { first, rebuild, schema, bodyKeys } = await openExport(exported, request, config, makeModel);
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
  const outline = outlineOf(first.graph);
  const survey = surveyGraph(first, exported, { inputKeys: outline.inputKeys, findReads: request.findReads });
  // A route handler's input is the request's body, whose keys are not the graph's. It also makes its own context.
  const fields = bodyKeys
    ? { inputKeys: undefined, reads: request.findReads ? bodyKeys.map(bodyRead) : undefined }
    : { inputSchema: inputSchemaOf(first), contextSchema: contextSchemaOf(first, schema) };
  return { info: { ...outline, ...survey, ...fields, versions }, langgraph, core, build: rebuild };
}
