import { dirname } from "node:path";
import type { RunMetadata } from "@trust-boundary/contract";
import { gitRevParse, packageVersion, timestampOfRun } from "@trust-boundary/evidence";
import type { Project } from "@trust-boundary/project";
import type { Agent } from "@trust-boundary/session";
import type { CommonOptions } from "../core/options.ts";

export function metadataOf(
  { located, suite, origin }: Project,
  { graph, metadata }: Agent,
  options: Pick<CommonOptions, "isolate" | "probe"> & Partial<Pick<RunMetadata, "trials" | "model">>,
): RunMetadata {
  const dir = located.location ? dirname(located.location.file) : located.root;
  const commit = gitRevParse(dir, "HEAD");
  return {
    trials: options.trials ?? 1,
    model: options.model ?? "hijacked",
    isolation: options.isolate ? "fresh-process" : "process",
    agent: located.name,
    agent_version: packageVersion(dir) ?? commit ?? "unversioned",
    commit,
    timestamp: timestampOfRun(),
    versions: {
      "trust-boundary-eval": packageVersion(dirname(options.probe)) ?? "unknown",
      node: process.versions.node,
      ...graph.versions,
    },
    suite,
    ...origin,
    ...metadata,
  };
}
