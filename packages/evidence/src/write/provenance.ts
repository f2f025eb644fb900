import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join, posix, relative, resolve, sep } from "node:path";
import { inputError } from "@trust-boundary/contract";

const LAST_SECOND_OF_9999 = 253_402_300_799;

/** Returns the time that `SOURCE_DATE_EPOCH` fixes, if it is set. */
export function fixedTime(): Date | undefined {
  const seconds = process.env.SOURCE_DATE_EPOCH?.trim();
  if (!seconds) return undefined;
  if (/^\d+$/.test(seconds) && Number(seconds) <= LAST_SECOND_OF_9999) return new Date(Number(seconds) * 1000);
  throw inputError("SOURCE_DATE_EPOCH", `"${seconds}" is not a time. Set it to whole seconds since 1970, or unset it.`);
}

export function gitRevParse(cwd: string, what: string): string | null {
  try {
    return execFileSync("git", ["rev-parse", what], {
      cwd,
      encoding: "utf8",
      stdio: ["ignore", "pipe", "ignore"],
    }).trim();
  } catch {
    return null;
  }
}

/** Makes a function that gives a file's path from the root of the repository, as a code host shows it. */
export function repositoryPaths(cwd: string): (file: string) => string {
  const prefix = gitRevParse(cwd, "--show-prefix") ?? "";
  return (file) => posix.join(prefix, relative(cwd, resolve(cwd, file)).replaceAll(sep, "/"));
}

/** Reads the version from the nearest package.json. */
export function packageVersion(dir: string): string | undefined {
  try {
    const { version } = JSON.parse(readFileSync(join(dir, "package.json"), "utf8"));
    return typeof version === "string" && version !== "" ? version : undefined;
  } catch {
    return dirname(dir) === dir ? undefined : packageVersion(dirname(dir));
  }
}

export function timestampOfRun(): string {
  return (fixedTime() ?? new Date()).toISOString().replace(/\.\d+Z$/, "Z");
}
