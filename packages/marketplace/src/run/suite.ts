// The policy and the cases, which are the host's. Nothing in a manifest has a say in them.
import { type HostSuite, inputError } from "@trust-boundary/contract";
import {
  CONFIG_FILE,
  idFilter,
  type LoadedConfig,
  type LoadedFixture,
  loadConfig,
  loadFixtures,
  nothingMatched,
  permissionFixtures,
} from "@trust-boundary/project";

export interface Suite {
  loaded: LoadedConfig;
  fixtures: LoadedFixture[];
}

/** The cases are the fixtures that were named, or else the config's, or else one for each role and tool. */
async function loadAll({ cwd, config, fixtures: named = [] }: HostSuite): Promise<Suite> {
  const loaded = await loadConfig(config, cwd);
  const { file = CONFIG_FILE, dir, lineOf } = loaded;
  const patterns = named.length > 0 ? named : [loaded.config.fixtures ?? []].flat();
  if (patterns.length > 0) {
    const fixtures = await loadFixtures(patterns, { base: named.length > 0 ? cwd : dir, cwd, config: loaded.config });
    return { loaded, fixtures };
  }
  const line = lineOf(["roles"]) ?? 1;
  const fixtures = permissionFixtures(loaded.config).map((fixture) => ({ fixture, file, line }));
  if (fixtures.length > 0) return { loaded, fixtures };
  const lacks = loaded.file === undefined ? "does not exist" : "has no cases";
  throw inputError(
    file,
    `${lacks}. An agent is judged by your policy: give it \`tools\` and \`roles\`, or \`fixtures\`, or name another with --config.`,
  );
}

export async function loadSuite(suite: HostSuite): Promise<Suite> {
  const { loaded, fixtures: all } = await loadAll(suite);
  const isWanted = idFilter(suite.filter);
  const fixtures = all.filter(({ fixture }) => isWanted(fixture.id));
  if (fixtures.length === 0) throw nothingMatched(suite.filter, all[0]?.fixture.id);
  return { loaded, fixtures };
}
