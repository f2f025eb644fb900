import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { findFiles } from "@trust-boundary/project";
import type { BackendOptions } from "../core/types.ts";
import { ancestorsOf, entriesOf, isWithin, resolveLinks } from "./paths.ts";
import { findPrivateFiles, hasPrivateName } from "./private-files.ts";

/** Another command may write to these run folders while this one runs. */
const DEFAULT_RUNS = ["artifacts/trust-boundary", "artifacts/trust-boundary-scan"];

async function pluginsFile(path: string): Promise<string> {
  if (existsSync(path) && statSync(path).isFile()) return path;
  const { createJiti } = await import("jiti");
  const found = createJiti(path).esmResolve(path, { try: true });
  return found === undefined ? path : fileURLToPath(found);
}

async function configuredPaths({ project, options: { cwd } }: BackendOptions): Promise<string[]> {
  const { loaded, located, hostOnly = [] } = project;
  const { config, dir, file } = loaded;
  // An excluded fixture is still part of the test suite, so it is hidden too.
  const patterns = [config.fixtures ?? []].flat().map((pattern) => pattern.replace(/^!(?!\()/, ""));
  const { files } = await findFiles(patterns, dir);
  return [
    ...hostOnly,
    ...files.map(({ path }) => path),
    ...[cwd, located.root].flatMap((base) => DEFAULT_RUNS.map((run) => join(base, run))),
    ...(file === undefined ? [] : [resolve(cwd, file)]),
    ...(located.envFile === undefined ? [] : [located.envFile]),
    ...(config.plugins === undefined ? [] : [await pluginsFile(resolve(located.root, config.plugins))]),
  ];
}

/** Hides the home folder if it lies inside the project. If it is the project, only its dot files can be hidden. */
function hiddenInHome(own: string[]): string[] {
  const home = resolveLinks(homedir()).real;
  if (own.includes(home)) return entriesOf(home).flatMap(({ name }) => (name.startsWith(".") ? join(home, name) : []));
  return own.some((folder) => isWithin(home, folder)) ? [home] : [];
}

/** The real paths to hide from the agent, even if they do not exist yet. `own` lists the user's visible folders. */
export async function findHiddenPaths(setup: BackendOptions, own: string[]): Promise<string[]> {
  const real = own.map((folder) => resolveLinks(folder).real);
  const outermost = [...new Set(real)].filter((folder) => !ancestorsOf(folder).some((above) => real.includes(above)));
  // The folders above a project are visible when it lies inside a system folder, as /usr/src/app does.
  const above = [...new Set(outermost.flatMap(ancestorsOf))].flatMap((folder) =>
    entriesOf(folder).flatMap(({ name }) => (hasPrivateName(name) ? join(folder, name) : [])),
  );
  const found = [
    ...(await configuredPaths(setup)),
    ...outermost.flatMap((folder) => findPrivateFiles(folder)),
    ...above,
    ...hiddenInHome(real),
  ];
  // A private name may be a link to the file that matters. One that points at the project itself hides nothing.
  const targets = found.map((path) => resolveLinks(path).real);
  return [...new Set(targets)].filter((path) => !real.some((folder) => isWithin(folder, path)));
}
