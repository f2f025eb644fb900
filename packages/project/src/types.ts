import type { Policy, Summary } from "@trust-boundary/contract";
import type { Plugins } from "@trust-boundary/session";
import type { LoadedConfig } from "./load/config.ts";
import type { LocatedGraph } from "./load/graph.ts";

export interface Project {
  loaded: LoadedConfig;
  located: LocatedGraph;
  policy: Policy;
  plugins?: Plugins;
  /** This is set if the config and fixtures came from a pinned commit. */
  suite?: Summary["suite"];
  /** Absolute paths from the command line that a sandbox hides. They need not exist yet. */
  hostOnly?: string[];
}
