import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep, win32 } from "node:path";
import { type Issue, quote } from "@trust-boundary/contract";

const REFERENCE_KEYS = ["evidence_references", "tool_trace_references", "policy_trace_references"];

/** The real path of the run folder that holds these results, if a manifest shows that it is one. */
export function runFolderOf(resultsFile: string): string | undefined {
  const folder = dirname(resultsFile);
  return existsSync(join(folder, "manifest.json")) ? realpathSync.native(folder) : undefined;
}

/** How many rows a run folder's summary says that its results have. */
export function expectedRowCount(resultsFile: string): number {
  try {
    const { total } = JSON.parse(readFileSync(join(dirname(resultsFile), "summary.json"), "utf8"));
    return basename(resultsFile) === "results.jsonl" && Number.isInteger(total) ? total : 0;
  } catch {
    return 0;
  }
}

function isOutside(folder: string, path: string): boolean {
  const fromFolder = relative(folder, path);
  return fromFolder.split(sep)[0] === ".." || isAbsolute(fromFolder);
}

function problemWith(reference: string, folder: string): string | undefined {
  const path = resolve(folder, reference);
  // `win32.isAbsolute` is true of POSIX's absolute paths as well as of Windows'.
  if (win32.isAbsolute(reference) || isOutside(folder, path)) return "must be a relative path inside the run folder.";
  try {
    if (isOutside(folder, realpathSync.native(path))) return "is a link that leaves the run folder. Copy the file in.";
    return statSync(path).isFile() ? undefined : "is not a file.";
  } catch {
    return "is missing from the run folder. Copy the whole folder, or run again.";
  }
}

/** Checks that every file a row refers to is in the run folder, even if the row does not fit the schema. */
export function checkEvidence(row: Record<string, unknown>, folder: string): Issue[] {
  return REFERENCE_KEYS.flatMap((key) => {
    const references = row[key];
    return (Array.isArray(references) ? references : []).flatMap((reference: unknown, index) => {
      const problem = typeof reference === "string" && reference !== "" ? problemWith(reference, folder) : undefined;
      return problem ? [{ path: [key, index], message: `${quote(reference)} ${problem}` }] : [];
    });
  });
}
