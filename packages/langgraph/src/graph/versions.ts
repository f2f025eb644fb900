// Refuses a LangGraph that lacks parts which the probe uses, or that resumes interrupts differently.
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

const LANGGRAPH = "@langchain/langgraph";
const MIN_VERSIONS: Record<string, string> = { [LANGGRAPH]: "0.2.74", "@langchain/core": "0.3.40" };

export function versionAt(manifest: string): string {
  return JSON.parse(readFileSync(manifest, "utf8")).version;
}

/** An old release may not export its package.json, so the folders are searched as Node would search them. */
export function installedVersions(file: string): Record<string, string> {
  const found = Object.keys(MIN_VERSIONS).flatMap((name) => {
    const folders = createRequire(file).resolve.paths(name) ?? [];
    const manifest = folders.map((folder) => join(folder, name, "package.json")).find((path) => existsSync(path));
    return manifest ? [[name, versionAt(manifest)]] : [];
  });
  return Object.fromEntries(found);
}

/** An older core is named only beside an older LangGraph, since the two have to be upgraded together. */
export function checkVersions(versions: Record<string, string>): void {
  const old = Object.entries(MIN_VERSIONS).filter(
    ([name, minimum]) => (versions[name] ?? minimum).localeCompare(minimum, "en", { numeric: true }) < 0,
  );
  if (!old.some(([name]) => name === LANGGRAPH)) return;
  throw new Error(
    old.map(([name, minimum]) => `${name} ${versions[name]} is too old. Upgrade it to ${minimum} or later.`).join(" "),
  );
}
