// A suite outside any project, as in a temporary folder, gets links to the packages that its graphs import.
import { existsSync, lstatSync, mkdirSync, realpathSync, symlinkSync, unlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { inputError } from "@trust-boundary/contract";
import { type Packages, THIS_PACKAGE } from "./core/suite.ts";

/** Node resolves imports from a file's real path. The folder need not exist yet. */
function realFolder(folder: string): string {
  return existsSync(folder) ? realpathSync(folder) : realFolder(dirname(folder));
}

function findPackage(name: string, from: string): string | undefined {
  const place = join(from, "node_modules", name);
  if (existsSync(join(place, "package.json"))) return realpathSync(place);
  return dirname(from) === from ? undefined : findPackage(name, dirname(from));
}

/** Maps each package that `out` cannot find to a copy: the current project's, or else the one beside this package. */
export function packagesToLink({ required, optional }: Packages, out: string, home: string): Map<string, string> {
  const links = new Map<string, string>();
  const missing: string[] = [];
  for (const name of [...required, ...optional]) {
    if (findPackage(name, realFolder(resolve(out)))) continue;
    const target = name === THIS_PACKAGE ? home : (findPackage(name, process.cwd()) ?? findPackage(name, home));
    if (target) links.set(name, target);
    else if (required.includes(name)) missing.push(name);
  }
  if (missing.length === 0) return links;
  const message = `the suite's graphs need packages that are not installed. Run: npm install --save-dev ${missing.join(" ")}`;
  throw inputError(out, message);
}

export function linkPackages(links: Map<string, string>, out: string): void {
  for (const [name, target] of links) {
    const link = join(out, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    // An earlier import may have left a link to a project that has since moved.
    if (lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink()) unlinkSync(link);
    symlinkSync(target, link, "junction");
  }
}
