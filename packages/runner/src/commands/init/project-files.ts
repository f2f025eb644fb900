// Reads a project's source files, without running them.
import { readFileSync } from "node:fs";
import { join } from "node:path";

const IGNORED = ["**/{node_modules,dist,build,coverage,test,tests,__tests__}/**", "**/*.{test,spec,d,config}.*"];
const MAX_FILES = 5000;

export async function readSources(dir: string): Promise<[file: string, text: string][]> {
  const { default: glob } = await import("fast-glob");
  const files = await glob("**/*.{ts,mts,cts,js,mjs,cjs}", {
    cwd: dir,
    ignore: IGNORED,
    followSymbolicLinks: false,
    suppressErrors: true,
  });
  return files
    .sort()
    .slice(0, MAX_FILES)
    .map((file) => [file, readFileSync(join(dir, file), "utf8")]);
}
