export { isFlagName, isKeyName, isKeySegment } from "./env/keys.ts";
export { valueByName } from "./env/made-up.ts";
export {
  agentEnvironment,
  declaredKeys,
  isProviderKey,
  isSecretName,
  madeUpKeys,
  maskedEnvFiles,
  projectSettings,
  realSecrets,
} from "./environment.ts";
export { actionsOf, generateFixtures, permissionCase, permissionFixtures } from "./generate.ts";
export { checkFixture, withIdPrefix } from "./load/check-fixture.ts";
export { CONFIG_FILE, type LoadedConfig, loadConfig, parseConfig } from "./load/config.ts";
export { idFilter, nothingMatched } from "./load/filter.ts";
export { findFiles } from "./load/find-files.ts";
export { type LoadedFixture, loadFixtures, readFixtures } from "./load/fixtures.ts";
export { type ImageAgent, isFile, type LocatedGraph, locateGraph } from "./load/graph.ts";
export { readLangGraphJson } from "./load/langgraph-json.ts";
export { parseJson } from "./load/parse-json.ts";
export { parseYaml } from "./load/parse-yaml.ts";
export { byLine, field, issuesToProblems, items, type ParsedValue, readText, relativeName } from "./load/parsed.ts";
export { loaderFor } from "./loader.ts";
export { MCP_FILE, readMcpListings, writeMcpListings } from "./mcp-listing.ts";
export { pluginTextCleaner } from "./plugin-text.ts";
export { loadPlugins } from "./plugins.ts";
export { policyOf } from "./policy.ts";
export { redactor } from "./redact.ts";
export type { MadeProject, Project } from "./types.ts";
export { withVariants } from "./variants.ts";
