// A fingerprint covers all that must be the same for trials from different processes to count as one run.
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { digest } from "@trust-boundary/contract";
import {
  agentEnvironment,
  isSecretName,
  type Project,
  projectSettings,
  readMcpListings,
} from "@trust-boundary/project";
import type { RunOptions } from "../core/options.ts";
import type { LocalExecutor } from "./executor.ts";
import type { Prepared } from "./prepare.ts";
import { Recordings } from "./recordings.ts";
import { CODE, codeIn, sourcesOf } from "./sources.ts";

/** Digests that do not depend on the machine, the path, the Node version or the number of workers. */
export type Fingerprint = { agent: string; config: string; fixtures: string; settings: string };

const PART_NAMES: Record<keyof Fingerprint, string> = {
  agent: "the agent (its sources, prompt files or packages)",
  config: "the config (or its plugins, variables, MCP listings or recordings)",
  fixtures: "the fixtures (or --filter or --variants)",
  settings:
    "the settings (--model, --trials, --budget, --isolate, --sandbox, --audit or the version of trust-boundary-eval)",
};

const MACHINE_VARIABLE = /^LANG(SMITH|CHAIN)_|(^|_)(HOST(NAME)?|PORT)$/;

/** The parts that differ, as phrases for a message. */
export function fingerprintDifferences(a: Fingerprint, b: Fingerprint): string[] {
  return (Object.keys(PART_NAMES) as (keyof Fingerprint)[])
    .filter((part) => a[part] !== b[part])
    .map((part) => PART_NAMES[part]);
}

function textOf(file: string): string {
  return existsSync(file) ? readFileSync(file, "utf8").replaceAll("\r\n", "\n") : "";
}

/** Keys, addresses and paths are left out, since they are each machine's own. */
function variablesOf({ located, loaded, policy }: Project, isReal: boolean): string[] {
  const given = Object.entries(agentEnvironment(located, loaded.config, policy, isReal ? "replay" : "hijacked"));
  const models = given.filter(([name]) => /MODEL|DEPLOYMENT/.test(name) && !isSecretName(name)).sort();
  return [...models, ...projectSettings(located)]
    .filter(([name, value]) => !MACHINE_VARIABLE.test(name) && !/:\/\/|^\//.test(value))
    .map((entry) => entry.join("="));
}

async function agentSources({ located: { location, remote, root }, hostOnly }: Project): Promise<string[]> {
  if (location) return sourcesOf([location.file], root, hostOnly);
  if (remote.kind === "image") return [remote.agent.image];
  const command = remote.kind === "gateway" ? [remote.agent.command ?? []].flat() : [];
  if (command.length === 0) return [];
  const words = command.flatMap((part) => part.split(/\s+/)).filter((word) => CODE.test(word));
  const named = await sourcesOf(
    words.map((word) => resolve(root, word)),
    root,
    hostOnly,
  );
  // A command such as `npm start` names no entry file, so all of the project's code counts.
  return named.length > 0 ? named : sourcesOf(codeIn(root, hostOnly), root, hostOnly);
}

export async function fingerprintOf(
  prepared: Prepared,
  local: LocalExecutor,
  options: RunOptions,
): Promise<Fingerprint> {
  const { project } = prepared;
  const { loaded, located, hostOnly } = project;
  const { model, trials, isolation, audit, versions } = local.metadata;
  const { graph } = local.agent;
  const recordings = resolve(options.cwd, new Recordings(options.recordings, options.cwd, located).name);
  const [fixtures, replies] = [createHash("sha256"), createHash("sha256")];
  for (const { fixture } of prepared.fixtures) {
    fixtures.update(JSON.stringify(fixture));
    if (model === "replay") replies.update(textOf(join(recordings, `${fixture.id}.json`)));
  }
  const plugins = [loaded.config.plugins ?? []].flat().map((file) => resolve(located.root, file));
  return {
    agent: digest(located.name, await agentSources(project), located.remote ? graph : graph.versions),
    config: digest(
      loaded.config,
      await sourcesOf(plugins, located.root, hostOnly),
      variablesOf(project, model !== "hijacked"),
      replies.digest("hex"),
      ...readMcpListings(located.root),
    ),
    fixtures: fixtures.digest("hex"),
    // --timeout and --max-calls are left out, since a user raises them to resume a run that had errors.
    settings: digest(
      model,
      trials,
      isolation,
      options.isolate,
      options.budget,
      versions["trust-boundary-eval"],
      ...(audit ? [audit] : []),
    ),
  };
}
