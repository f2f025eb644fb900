// Holds the shipped code under ./packages to the table in import-rules.js.
import { readFileSync } from "node:fs";
import glob from "fast-glob";
import { importFaults } from "./import-rules.js";

const dependencies = Object.keys(JSON.parse(readFileSync("package.json", "utf8")).dependencies ?? {});
const files = glob.sync("packages/*/src/**/*.{ts,tsx,mts,cts,js,mjs,cjs}", {
  ignore: ["**/*.test.ts", "**/generated/**"],
});
const faults = files.sort().flatMap((file) => importFaults(file, readFileSync(file, "utf8"), dependencies));
if (files.length === 0) faults.push("No source under packages/: run this from the repository's root.");

for (const fault of faults) console.error(fault);
if (faults.length > 0) process.exitCode = 1;
else console.log(`The imports of ${files.length} files point the right way.`);
