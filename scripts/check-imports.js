// Holds the shipped code under ./packages to the table in import-rules.js, and refuses import cycles.
import { readFileSync } from "node:fs";
import glob from "fast-glob";
import { cycleFaults } from "./import-cycles.js";
import { importFaults } from "./import-rules.js";

const dependencies = Object.keys(JSON.parse(readFileSync("package.json", "utf8")).dependencies ?? {});
const files = glob.sync("packages/*/src/**/*.{ts,tsx,mts,cts,js,mjs,cjs}", {
  ignore: ["**/*.test.ts", "**/generated/**"],
});
const sources = files.sort().map((file) => [file, readFileSync(file, "utf8")]);
const faults = [...sources.flatMap(([file, text]) => importFaults(file, text, dependencies)), ...cycleFaults(sources)];
if (files.length === 0) faults.push("No source under packages/: run this from the repository's root.");

for (const fault of faults) console.error(fault);
if (faults.length > 0) process.exitCode = 1;
else console.log(`The imports of ${files.length} files point the right way, with no cycle.`);
