// What an agent must see in order to run: its packages, theirs, Node and the probe.
import { existsSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { InputError } from "@trust-boundary/contract";
import type { BackendOptions } from "../core/types.ts";
import { ancestorsOf, entriesOf, follow, isWithin } from "./paths.ts";

export interface Needs {
  /** Folders of the user's own files, which have to be searched for what must stay out of sight. */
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

/** A stray package.json must not make a project of all that the user has. */
function isTooWide(folder: string): boolean {
  return [homedir(), tmpdir(), "/tmp"].some((wide) => isWithin(follow(wide).real, follow(folder).real));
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
  const above = ancestorsOf(follow(probe).real);
  const nearest = (name: string): string[] =>
    above
      .map((folder) => join(folder, name))
      .filter(existsSync)
      .slice(0, 1);
  return [dirname(probe), ...nearest("package.json"), ...nearest("node_modules/jiti")];
}

export function needsOf({ project: { located }, options }: BackendOptions): Needs {
  const file = located.location?.file;
  const starts = [located.root, ...(file ? [dirname(file), dirname(follow(file).real)] : [])];
  const own = new Set(starts.map(packageOf));
  if ([...own].some((folder) => follow(folder).real === "/")) {
    const message = "would show the agent the whole machine, since its project is /. Move it into a folder.";
    throw new InputError([{ file: "--sandbox", message }]);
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
      const { real: realStore } = follow(store);
      const isInstalled = basename(realStore) === "node_modules";
      (isInstalled ? installed : own).add(store);
      stores.add(realStore);
      for (const path of packages) {
        const { real } = follow(path);
        if (isWithin(real, realStore) || isTooWide(real)) continue;
        (real.includes("/node_modules/") ? installed : own).add(path);
        visit(real);
      }
    }
  };
  for (const start of starts) for (const path of [start, follow(start).real]) visit(path);
  return { own: [...own], installed: [...installed], stores: [...stores] };
}
