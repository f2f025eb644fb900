// This runs on Node's loader thread. It appends code to modules of `@langchain/core` that hands them to the probe.
import type { LoadHook } from "node:module";
import { fileURLToPath } from "node:url";
import { coreModuleAt, ON_LOAD_KEY } from "./core/modules.ts";

// If the host is killed while the agent is in an endless loop, only this thread can notice and end the process.
const host = process.ppid;
setInterval(() => process.ppid === host || process.kill(process.pid, "SIGKILL"), 500).unref();

export const load: LoadHook = async (url, context, nextLoad) => {
  const loaded = await nextLoad(url, context);
  const core = loaded.format === "module" && url.startsWith("file:") ? coreModuleAt(fileURLToPath(url)) : undefined;
  if (!core) return loaded;
  const source = typeof loaded.source === "string" ? loaded.source : new TextDecoder().decode(loaded.source);
  const report = `globalThis[Symbol.for("${ON_LOAD_KEY}")](${JSON.stringify(core)}, "esm", __self)`;
  // An export can be replaced only from inside its module.
  const call = core.name === "tools/index" ? `({ tool, DynamicTool, DynamicStructuredTool } = ${report})` : report;
  return { ...loaded, source: `${source}\nimport * as __self from ${JSON.stringify(url)};\n${call};\n` };
};
