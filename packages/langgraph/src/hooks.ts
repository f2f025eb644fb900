// This runs on Node's loader thread. It appends code to modules of `@langchain/core`, and of a few other libraries,
// that hands them to the probe. In a search it also instruments the project's own modules.
import type { InitializeHook, LoadHook, ResolveHook } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import { withLibraryHook } from "./core/library-files.ts";
import { type CoreModule, coreModuleAt, ON_LOAD_KEY } from "./core/modules.ts";

const REPLACED: Partial<Record<CoreModule, string[]>> = {
  "tools/index": ["tool", "DynamicTool", "DynamicStructuredTool"],
  embeddings: ["Embeddings"],
};

// If the host is killed while the agent is in an endless loop, only this thread can notice and end the process.
const host = process.ppid;
setInterval(() => process.ppid === host || process.kill(process.pid, "SIGKILL"), 500).unref();

let comparisons: typeof import("./comparisons/files.ts") | undefined;

export const initialize: InitializeHook<{ instruments: boolean }> = async ({ instruments }) => {
  if (instruments) comparisons = await import("./comparisons/files.ts");
};

/** Except on Windows, jiti gives `import()` a file's path, which Node would read as a URL and cut at a `#` or a `?`. */
export const resolve: ResolveHook = (specifier, context, nextResolve) => {
  const isPath = specifier.startsWith("/") && context.parentURL?.endsWith("/jiti/lib/jiti.mjs");
  return nextResolve(isPath ? pathToFileURL(specifier).href : specifier, context);
};

export const load: LoadHook = async (url, context, nextLoad) => {
  const loaded = await nextLoad(url, context);
  if (loaded.format !== "module" || !url.startsWith("file:")) return loaded;
  const file = fileURLToPath(url);
  const read = (): string =>
    typeof loaded.source === "string" ? loaded.source : new TextDecoder().decode(loaded.source);
  const core = coreModuleAt(file);
  if (!core) {
    const source = withLibraryHook(file, read) ?? comparisons?.instrumented(file, read, "module");
    return { ...loaded, source: source ?? loaded.source };
  }
  const report = `globalThis[Symbol.for("${ON_LOAD_KEY}")](${JSON.stringify(core)}, "esm", __self)`;
  // An export can be replaced only from inside its module.
  const call = REPLACED[core.name] ? `({ ${REPLACED[core.name]?.join()} } = ${report})` : report;
  return { ...loaded, source: `${read()}\nimport * as __self from ${JSON.stringify(url)};\n${call};\n` };
};
