export { CONFIG_FILE, type LoadedConfig, loadConfig } from "./config.ts";
export { type FixtureOptions, type LoadedFixture, loadFixtures, readFixtures } from "./fixtures.ts";
export { type GraphSpec, type LocatedGraph, locateGraph } from "./graph.ts";
export { readLangGraphJson } from "./langgraph-json.ts";
