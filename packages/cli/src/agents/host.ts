import { fileURLToPath } from "node:url";
import type { Host } from "@trust-boundary/marketplace";
import { withDefaults } from "../core/defaults.ts";
import { performRun } from "../core/perform.ts";

export function marketplaceHost(): Host {
  return {
    perform: (options, control) => performRun(withDefaults({ ...options, workers: 1 }, options.out), control),
    // The reaper's entry file is built beside this code.
    reaper: fileURLToPath(new URL("./marketplace-reaper.js", import.meta.url)),
  };
}
