// Refuses a pinned config's pattern if it could match a submodule or a link, whose fixtures would be lost silently.
import { posix, win32 } from "node:path";
import { type Problem, quote } from "@trust-boundary/contract";
import glob from "fast-glob";
import picomatch from "picomatch";
import type { LoadedConfig } from "../load/config.ts";
import { relativeName } from "../load/parsed.ts";
import type { Checkout } from "./checkout.ts";

/** The path from the repository's root, or nothing if it leads outside. `from` is a folder in the repository. */
export function pathInRepository(from: string, path: string): string | undefined {
  const joined = posix.join(from || ".", path);
  const leaves = win32.isAbsolute(path) || /^[a-z]:/i.test(path) || joined.split(/[/\\]/).includes("..");
  return leaves ? undefined : joined;
}

/** Whether the pattern could match this path, or something under it. */
function couldReach(pattern: string, path: string): boolean {
  const steps = pattern.split("/").filter((step) => step !== "" && step !== ".");
  for (const [index, name] of path.split("/").entries()) {
    const step = steps[index];
    if (step === undefined || step === "**") return true;
    if (step !== name && !picomatch.isMatch(name, step)) return false;
  }
  return true;
}

/** The pattern as written, and with its braces expanded. */
function formsOf(pattern: string): string[] {
  return pattern === "" ? [] : [pattern, ...glob.generateTasks(pattern).flatMap(({ positive }) => positive)];
}

export function checkPatterns(
  { config, dir, file = "", lineOf }: LoadedConfig,
  { root, omitted }: Checkout,
): Problem[] {
  const from = relativeName(root, dir);
  const patterns = [config.fixtures ?? []].flat().map((text) => {
    const excludes = /^!(?!\()/.test(text);
    return { text, excludes, forms: formsOf(text.slice(excludes ? 1 : 0)).map((form) => pathInRepository(from, form)) };
  });
  const excluded = patterns.flatMap(({ excludes, forms }) =>
    excludes ? forms.filter((form) => form !== undefined) : [],
  );
  const unexcluded = [...omitted].filter(([path]) => !picomatch.isMatch(path, excluded));
  return patterns.flatMap(({ text, excludes, forms }, index) => {
    const problem = (message: string): Problem => ({
      file,
      line: lineOf(["fixtures", index]),
      message: `fixtures: ${quote(text)} ${message}`,
    });
    if (forms.includes(undefined)) return problem("leads outside the repository. Commit those fixtures to it.");
    return unexcluded
      .filter(([path]) => !excludes && forms.some((form) => form !== undefined && couldReach(form, path)))
      .map(([path, { kind }]) =>
        problem(`reaches ${path}, a ${kind} that is not followed. Commit the files themselves, or narrow the pattern.`),
      );
  });
}
