export { loadConfig } from "./config.ts";
export { loadFixtures } from "./fixtures.ts";
