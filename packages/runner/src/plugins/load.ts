import { resolve } from "node:path";
import type { LoadedConfig } from "../load/index.ts";
import type { Plugins } from "./types.ts";

export async function loadPlugins({ config }: LoadedConfig, root: string): Promise<Plugins | undefined> {
  if (config.plugins === undefined) return undefined;
  const { createJiti } = await import("jiti");
  return createJiti(root).import<Plugins>(resolve(root, config.plugins), { default: true });
}
