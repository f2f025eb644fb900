// Finds what an agent must see in order to run: its packages and their dependencies, Node and the probe.
import { existsSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { inputError } from "@trust-boundary/contract";
import type { BackendOptions } from "../core/types.ts";
import { ancestorsOf, entriesOf, isWithin, resolveLinks } from "./paths.ts";

export interface VisiblePaths {
  /** Folders of the user's own files, which have to be searched for files to hide. */
  own: string[];
  /** Installed files and folders. */
  installed: string[];
  /** The real paths of the node_modules folders among those. */
  stores: string[];
}

/** What Node and jiti look for in the folders above a module. */
const MANIFEST = /^(package|tsconfig.*)\.json$/;

function isPackage(folder: string): boolean {
  return existsSync(join(folder, "package.json"));
}

/** A stray package.json must not turn the whole home or temporary folder into the project. */
function isTooWide(folder: string): boolean {
  return [homedir(), tmpdir(), "/tmp"].some((wide) => isWithin(resolveLinks(wide).real, resolveLinks(folder).real));
}

function packageOf(folder: string): string {
  return [folder, ...ancestorsOf(folder)].find((each) => isPackage(each) && !isTooWide(each)) ?? folder;
}

function packagesIn(store: string): string[] {
  const inside = (folder: string): string[] => entriesOf(folder).map(({ name }) => join(folder, name));
  return inside(store)
    .flatMap((path) => (basename(path).startsWith("@") ? inside(path) : [path]))
    .filter(isPackage);
}

/** A Node from conda, Nix or Homebrew has its libraries outside the system's folders. */
function nodeFiles(): string[] {
  const { sharedObjects } = process.report.getReport() as { sharedObjects: string[] };
  return [process.execPath, ...sharedObjects.filter((path) => path.startsWith("/"))];
}

function probeFiles(probe: string): string[] {
  const above = ancestorsOf(resolveLinks(probe).real);
  const nearest = (name: string): string[] =>
    above
      .map((folder) => join(folder, name))
      .filter(existsSync)
      .slice(0, 1);
  return [dirname(probe), ...nearest("package.json"), ...nearest("node_modules/jiti")];
}

export function findVisiblePaths({ project: { located }, options }: BackendOptions): VisiblePaths {
  const file = located.location?.file;
  const starts = [located.root, ...(file ? [dirname(file), dirname(resolveLinks(file).real)] : [])];
  const own = new Set(starts.map(packageOf));
  if ([...own].some((folder) => resolveLinks(folder).real === "/")) {
    const message = "would show the agent the whole machine, since its project is /. Move it into a folder.";
    throw inputError("--sandbox", message);
  }
  const installed = new Set([...nodeFiles(), ...probeFiles(options.probe), ...starts]);
  const stores = new Set<string>();
  const visited = new Set<string>();
  const visit = (start: string): void => {
    for (const folder of [start, ...ancestorsOf(start)]) {
      if (visited.has(folder)) continue;
      visited.add(folder);
      for (const entry of entriesOf(folder))
        if (entry.isFile() && MANIFEST.test(entry.name)) installed.add(join(folder, entry.name));
      const store = join(folder, "node_modules");
      // The project chooses where its links point, so one is followed only to packages.
      const packages = packagesIn(store);
      if (packages.length === 0 || isTooWide(store)) continue;
      const { real: realStore } = resolveLinks(store);
      const isInstalled = basename(realStore) === "node_modules";
      (isInstalled ? installed : own).add(store);
      stores.add(realStore);
      for (const path of packages) {
        const { real } = resolveLinks(path);
        if (isWithin(real, realStore) || isTooWide(real)) continue;
        (real.includes("/node_modules/") ? installed : own).add(path);
        visit(real);
      }
    }
  };
  for (const start of starts) for (const path of [start, resolveLinks(start).real]) visit(path);
  return { own: [...own], installed: [...installed], stores: [...stores] };
}
