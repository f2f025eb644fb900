import { readFileSync } from "node:fs";

/** Tools and chat models are built on these, so they can be loaded without either. */
export const FOUNDATIONS = ["runnables/base", "messages/ai", "messages/human", "messages/tool", "outputs"] as const;
export const HOOKED = ["tools/index", "language_models/chat_models"] as const;
const MODULES = [...FOUNDATIONS, ...HOOKED];
const PATTERN = new RegExp(`^(.*)/dist/(${MODULES.join("|")})\\.c?js$`);

export type CoreModule = (typeof MODULES)[number];

/** The global through which a module of `@langchain/core` reports that it has loaded. */
export const REPORT = "trust-boundary.core";

/** Which module of which install of `@langchain/core` a file is. The manifest decides, since an install can be aliased. */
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
