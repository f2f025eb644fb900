// Runs on Node's loader thread. It has each ES module of `@langchain/core` that the probe needs report itself.
import type { LoadHook } from "node:module";
import { fileURLToPath } from "node:url";
import { coreModuleAt, REPORT } from "./core/modules.ts";

// A host that is killed cannot stop this process, and an agent that spins never notices. This thread still does.
const host = process.ppid;
setInterval(() => process.ppid === host || process.kill(process.pid, "SIGKILL"), 500).unref();

export const load: LoadHook = async (url, context, nextLoad) => {
  const loaded = await nextLoad(url, context);
  const core = loaded.format === "module" && url.startsWith("file:") ? coreModuleAt(fileURLToPath(url)) : undefined;
  if (!core) return loaded;
  const source = typeof loaded.source === "string" ? loaded.source : new TextDecoder().decode(loaded.source);
  const report = `globalThis[Symbol.for("${REPORT}")](${JSON.stringify(core)}, "esm", __self)`;
  // An export can be replaced only from inside its module.
  const call = core.name === "tools/index" ? `({ tool, DynamicTool, DynamicStructuredTool } = ${report})` : report;
  return { ...loaded, source: `${source}\nimport * as __self from ${JSON.stringify(url)};\n${call};\n` };
};
