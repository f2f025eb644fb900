import type { Policy, RunMetadata, Summary } from "@trust-boundary/contract";
import type { Plugins } from "@trust-boundary/session";
import type { LoadedConfig } from "./load/config.ts";
import type { LoadedFixture } from "./load/fixtures.ts";
import type { LocatedGraph } from "./load/graph.ts";

export interface Project {
  loaded: LoadedConfig;
  located: LocatedGraph;
  policy: Policy;
  plugins?: Plugins;
  /** This is set if the config and fixtures came from a pinned commit. */
  suite?: Summary["suite"];
  /** What a project that was made by a command knows of itself, in place of what its folder would say. */
  origin?: Pick<RunMetadata, "agent_version" | "commit" | "specs" | "marketplace" | "warnings">;
  /** Absolute paths from the command line that a sandbox hides. They need not exist yet. */
  hostOnly?: string[];
}

/** A project that a command made itself, so that no config, graph, plugin or fixture is looked for. */
export interface MadeProject extends Pick<Project, "loaded" | "located" | "plugins" | "origin"> {
  fixtures: LoadedFixture[];
}
