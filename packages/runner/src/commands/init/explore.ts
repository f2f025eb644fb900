// Starts the agent and drafts its config in memory, asking MCP servers for their tools on the way.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Config, inputError, type McpListing, type UnlistedServer } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { madeUpKeys, type Project, policyOf, readMcpListings, writeMcpListings } from "@trust-boundary/project";
import { ScanContext } from "@trust-boundary/search";
import type { AgentFlags } from "../../core/options.ts";
import { fetchListing, isAmong, parseHost } from "./connect.ts";
import type { Draft } from "./draft.ts";
import { draftPolicy } from "./draft-policy.ts";
import { overlaidWith } from "./finish.ts";
import { MissingVariable, startWithDummyVariables, stoppingAtMissingVariable, variablesOf } from "./variables.ts";

export interface InitOptions extends AgentFlags {
  /** The hosts whose MCP servers may be asked for their tools. */
  connect?: string[];
  /** A config that exists gains only the tools that it lacks, and no guess that would weaken it. */
  onlyNewTools?: boolean;
}

/** The project as the user left it. A config that does not exist yet is an empty one. */
export type Start = Omit<Project, "policy"> & { otherGraphs: string[] };
export type Progress = (text: string) => void;
type Explored = { draft: Draft } | { unlisted: UnlistedServer; config: Config };

const MAX_PASSES = 3;

/** What one pass drafts may show the next one more. Repeating it here leaves nothing for a second `init` to add. */
async function draftUntilSettled(scanContext: ScanContext, config: Config): ReturnType<typeof draftPolicy> {
  for (let pass = 1; ; pass++) {
    const before = JSON.stringify(config);
    const found = await draftPolicy(scanContext, config);
    // The file will have these, so the next pass explores as a later command would.
    for (const { policy, example } of found.tools) if (isObject(example)) policy.examples ??= [example];
    if (pass === MAX_PASSES || JSON.stringify(config) === before) return found;
  }
}

/** Runs the agent to draft its config, unless it turns out to need an MCP server that has no listing. */
async function explore(
  options: InitOptions,
  start: Start,
  listings: McpListing[],
  progress: Progress,
  needed: NonNullable<Config["env"]> = {},
): Promise<Explored> {
  const { loaded, located, otherGraphs } = start;
  const own = loaded.config;
  const config = overlaidWith(own);
  const isNamed = existsSync(join(loaded.dir, "langgraph.json")) && !located.name.includes(":");
  config.graph = isNamed || located.name.startsWith("..") ? located.name : `./${located.name}`;
  const { read, secrets } = await variablesOf(located);
  const undecided = secrets.filter((name) => !Object.hasOwn(own.env ?? {}, name));
  if (undecided.length > 0) config.secrets = undecided;
  if (Object.keys(needed).length > 0) config.env = { ...config.env, ...needed };
  const unlisted: UnlistedServer[] = [];
  const mcp = { listings, openHosts: options.connect ? [] : (own.network?.allow ?? []) };
  const more = { variables: read, mcp, onUnlistedServer: (server: UnlistedServer) => unlisted.push(server) };
  try {
    const agent = await startWithDummyVariables(options, { ...start, loaded: { ...loaded, config } }, more);
    const scanContext = new ScanContext(
      stoppingAtMissingVariable(agent, located, read, Object.keys(needed).length),
      (runs) => {
        if (unlisted.length > 0) throw new Error("A draft would lack the tools of an MCP server.");
        progress(`Exploring, ${runs} runs`);
      },
    );
    const found = await draftUntilSettled(scanContext, config).finally(() => agent.close());
    return unlisted[0] ? { unlisted: unlisted[0], config } : { draft: { config, otherGraphs, ...found } };
  } catch (error) {
    if (error instanceof MissingVariable)
      return explore(options, start, listings, progress, { ...config.env, ...error.variables });
    if (!unlisted[0]) throw error;
    return { unlisted: unlisted[0], config };
  }
}

/** Explores the agent, and again each time that a server of `--connect` has been asked for its tools. */
export async function draftWithListings(
  options: InitOptions,
  start: Start,
  progress: Progress,
): Promise<{ draft: Draft; asked: McpListing[] }> {
  const { located, plugins } = start;
  const hosts = (options.connect ?? []).map(parseHost);
  const kept = readMcpListings(located.root);
  const others = kept.filter(({ url }) => !isAmong(hosts, url));
  const asked: McpListing[] = [];
  for (;;) {
    const explored = await explore(options, start, [...others, ...asked], progress);
    if ("draft" in explored) {
      const unused = hosts.find((host) => !asked.some(({ url }) => isAmong([host], url)));
      if (unused)
        throw inputError(
          "--connect",
          `the agent did not try to reach an MCP server at ${unused}. Run init without it to see which it needs.`,
        );
      return { draft: explored.draft, asked };
    }
    const { unlisted, config } = explored;
    const { host } = new URL(unlisted.url);
    if (!isAmong(hosts, unlisted.url)) {
      const flags = [...hosts, host].map((each) => `--connect ${each}`).join(" ");
      const message = `takes tools from the MCP server at ${host}, and no listing of them is kept. To ask that server once, run: npx trust-boundary init ${flags}`;
      throw inputError(located.name, message);
    }
    progress(`Asking ${host} for its tools`);
    const keys = madeUpKeys(located, config, policyOf(config, plugins, located.root));
    const listing = await fetchListing(unlisted, keys, options.timeout);
    if (asked.some(({ url }) => url === listing.url))
      throw inputError("--connect", `the address of the MCP server at ${host} differs on each run.`);
    asked.push(listing);
    // A server that another config uses keeps its listing, also on a host that is asked again.
    writeMcpListings(located.root, [...kept.filter((old) => !asked.some(({ url }) => url === old.url)), ...asked]);
  }
}
