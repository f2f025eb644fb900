// Builds dist/. `--if-stale` skips the build when no input has changed; `--clean` empties dist/ first.
import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import glob from "fast-glob";

const INPUTS = ["packages/**", "scripts/*.js", "ts*.{json,ts}", "package.json", "package-lock.json"];
const NOT_INPUTS = ["**/*.test.ts", "**/generated/**", "**/node_modules/**"];
const GENERATED = [
  "packages/contract/src/generated",
  "packages/report/src/html/generated",
  "packages/operator/src/generated",
  "packages/dashboard/src/generated",
];
const STAMP = "dist/.inputs";

/** Contents, not times: a checkout or a copy changes the times of files that are the same. */
function hashInputs() {
  const hash = createHash("sha256");
  for (const file of glob.sync(INPUTS, { ignore: NOT_INPUTS }).sort()) {
    hash.update(`${file}\0`).update(readFileSync(file));
  }
  return hash.digest("hex");
}

const { values } = parseArgs({ options: { "if-stale": { type: "boolean" }, clean: { type: "boolean" } } });
process.chdir(fileURLToPath(new URL("../", import.meta.url)));

// Not the default: a build must not pull dist/ from under a run or a test that is using it.
if (values.clean) for (const folder of ["dist", ...GENERATED]) rmSync(folder, { recursive: true, force: true });

const inputs = hashInputs();
const isFresh = [...GENERATED, STAMP].every(existsSync) && readFileSync(STAMP, "utf8") === inputs;
if (!(values["if-stale"] && isFresh)) {
  rmSync(STAMP, { force: true });
  await import("./generate-contract.js");
  const { build } = await import("tsdown");
  for (const config of ["tsdown.page.config.ts", "tsdown.config.ts"])
    await build({ config, logLevel: "warn", failOnWarn: true });
  writeFileSync(STAMP, inputs);
}
