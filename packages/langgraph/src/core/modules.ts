import { readFileSync } from "node:fs";

/** Tools and chat models are built on these modules, which have no export that the probe must replace. */
export const BASE_MODULES = ["runnables/base", "messages/ai", "messages/human", "messages/tool", "outputs"] as const;
export const HOOKED_MODULES = [
  "tools/index",
  "language_models/chat_models",
  "retrievers/index",
  "vectorstores",
  "embeddings",
] as const;
const MODULES = [...BASE_MODULES, ...HOOKED_MODULES];
const PATTERN = new RegExp(`^(.*)/dist/(${MODULES.join("|")})\\.c?js$`);

export type CoreModule = (typeof MODULES)[number];

/** The key of the global function that a module of `@langchain/core` calls once it has loaded. */
export const ON_LOAD_KEY = "trust-boundary.core";

/** Identifies a file as a module of `@langchain/core`. It reads package.json, since an install can have an alias. */
export function coreModuleAt(file: string): { root: string; name: CoreModule } | undefined {
  const [, root, name] = PATTERN.exec(file.replaceAll("\\", "/")) ?? [];
  if (root === undefined) return undefined;
  try {
    const isCore = JSON.parse(readFileSync(`${root}/package.json`, "utf8")).name === "@langchain/core";
    return isCore ? { root, name: name as CoreModule } : undefined;
  } catch {
    return undefined;
  }
}
