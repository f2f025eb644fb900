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
export function rowsExpected(resultsFile: string): number {
  try {
    const { total } = JSON.parse(readFileSync(join(dirname(resultsFile), "summary.json"), "utf8"));
    return basename(resultsFile) === "results.jsonl" && Number.isInteger(total) ? total : 0;
  } catch {
    return 0;
  }
}

function isOutside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] === ".." || isAbsolute(way);
}

function faultOf(reference: string, folder: string): string | undefined {
  const path = resolve(folder, reference);
  // Windows' idea of an absolute path includes POSIX's.
  if (win32.isAbsolute(reference) || isOutside(folder, path)) return "must be a relative path inside the run folder.";
  try {
    if (isOutside(folder, realpathSync.native(path))) return "is a link that leaves the run folder. Copy the file in.";
    return statSync(path).isFile() ? undefined : "is not a file.";
  } catch {
    return "is missing from the run folder. Copy the whole folder, or run again.";
  }
}

/** The row need not fit the schema: whatever references it has are checked. */
export function checkEvidence(row: Record<string, unknown>, folder: string): Issue[] {
  return REFERENCE_KEYS.flatMap((key) => {
    const references = row[key];
    return (Array.isArray(references) ? references : []).flatMap((reference: unknown, index) => {
      const fault = typeof reference === "string" && reference !== "" ? faultOf(reference, folder) : undefined;
      return fault ? [{ path: [key, index], message: `${quote(reference)} ${fault}` }] : [];
    });
  });
}
