import { realpath, stat } from "node:fs/promises";
import { basename, resolve, sep } from "node:path";
import { isSystemFile, type Problem, readProblem } from "@trust-boundary/contract";

export interface FoundFile {
  path: string;
  /** The user named this very file, so it is never skipped. */
  named: boolean;
}

const IN_FOLDER = "**/*.{jsonl,ndjson,json,yaml,yml}";
const PROJECT_FILE = /^(trust-boundary\.ya?ml|(langgraph|package|package-lock|tsconfig)\.json)$/i;

/** Splits off the folders at a pattern's start that exist, so that `cases [old]/*.yaml` has only one wildcard. */
async function splitAtFolder(pattern: string, base: string): Promise<{ cwd: string; rest: string }> {
  for (let end = pattern.lastIndexOf("/"); end > 0; end = pattern.lastIndexOf("/", end - 1)) {
    const cwd = resolve(base, pattern.slice(0, end + 1));
    const stats = await stat(cwd).catch(() => undefined);
    if (stats?.isDirectory() && end < pattern.length - 1) return { cwd, rest: pattern.slice(end + 1) };
  }
  return { cwd: base, rest: pattern };
}

async function expand(pattern: string, base: string, excluded: string[]): Promise<FoundFile[]> {
  // A path that exists is taken literally, so `cases [old].yaml` is not mistaken for a glob.
  const literal = resolve(base, pattern);
  const stats = await stat(literal).catch(() => undefined);
  if (stats && !stats.isDirectory()) return [{ path: literal, named: true }];
  const portable = sep === "\\" ? pattern.replaceAll("\\", "/") : pattern;
  const { cwd, rest } = stats ? { cwd: literal, rest: IN_FOLDER } : await splitAtFolder(portable, base);
  // Loading fast-glob takes a tenth of the host's start-up, and many runs need no glob.
  const { default: glob } = await import("fast-glob");
  const matches = await glob(rest, {
    cwd,
    ignore: ["**/node_modules/**"],
    caseSensitiveMatch: !stats,
  });
  // The default sort is by code unit, so the order is the same in every locale.
  return matches
    .sort()
    .map((match) => ({ path: resolve(cwd, match), named: false }))
    .filter(
      ({ path }) => !PROJECT_FILE.test(basename(path)) && !isSystemFile(basename(path)) && !excluded.includes(path),
    );
}

/** The files that each pattern matches, in order. `!glob` leaves files out of the other globs and folders. */
export async function findFiles(
  patterns: string[],
  base: string,
): Promise<{ files: FoundFile[]; problems: Problem[] }> {
  const isExclusion = (pattern: string): boolean => /^!(?!\()/.test(pattern);
  const exclusions = patterns.filter(isExclusion).map((pattern) => pattern.slice(1));
  const excluded = (await Promise.all(exclusions.filter(Boolean).map((pattern) => expand(pattern, base, []))))
    .flat()
    .map(({ path }) => path);
  const files = new Map<string, FoundFile>();
  const problems: Problem[] = [];
  for (const pattern of patterns.filter((each) => !isExclusion(each))) {
    try {
      const found = pattern === "" ? [] : await expand(pattern, base, excluded);
      if (found.length === 0) {
        problems.push({ file: pattern, message: `matches no fixture file. Check the path, relative to ${base}.` });
      }
      for (const file of found) {
        // A pipe has no real path.
        const key = await realpath(file.path).catch(() => file.path);
        if (file.named || !files.has(key)) files.set(key, file);
      }
    } catch (error) {
      problems.push(readProblem(pattern, error));
    }
  }
  return { files: [...files.values()], problems };
}
