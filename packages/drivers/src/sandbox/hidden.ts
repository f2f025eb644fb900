import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { findFiles } from "@trust-boundary/project";
import type { BackendOptions } from "../core/types.ts";
import { ancestorsOf, entriesOf, follow, isWithin } from "./paths.ts";
import { hasPrivateName, privateIn } from "./survey.ts";

/** Another command may write to these while this one runs. */
const DEFAULT_RUNS = ["artifacts/trust-boundary", "artifacts/trust-boundary-scan"];

async function pluginsFile(path: string): Promise<string> {
  if (existsSync(path) && statSync(path).isFile()) return path;
  const { createJiti } = await import("jiti");
  const found = createJiti(path).esmResolve(path, { try: true });
  return found === undefined ? path : fileURLToPath(found);
}

async function named({
  project: { loaded, located, hostOnly = [] },
  options: { cwd },
}: BackendOptions): Promise<string[]> {
  const { config, dir, file } = loaded;
  // A fixture that is left out of the run is still part of the test.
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

/** Where the project is the home folder itself, only its dot files can go. */
function ofHome(own: string[]): string[] {
  const home = follow(homedir()).real;
  if (own.includes(home)) return entriesOf(home).flatMap(({ name }) => (name.startsWith(".") ? join(home, name) : []));
  return own.some((folder) => isWithin(home, folder)) ? [home] : [];
}

/** The real paths that the agent must not see, whether or not they exist yet. `own` are the user's folders that it does. */
export async function hiddenFrom(start: BackendOptions, own: string[]): Promise<string[]> {
  const real = own.map((folder) => follow(folder).real);
  const outermost = [...new Set(real)].filter((folder) => !ancestorsOf(folder).some((above) => real.includes(above)));
  // The folders above a project are in sight when it lies among the system's, as /usr/src/app does.
  const above = [...new Set(outermost.flatMap(ancestorsOf))].flatMap((folder) =>
    entriesOf(folder).flatMap(({ name }) => (hasPrivateName(name) ? join(folder, name) : [])),
  );
  const found = [
    ...(await named(start)),
    ...outermost.flatMap((folder) => privateIn(folder)),
    ...above,
    ...ofHome(real),
  ];
  // A private name may be a link to the file that matters. One that points at the project itself hides nothing.
  const targets = found.map((path) => follow(path).real);
  return [...new Set(targets)].filter((path) => !real.some((folder) => isWithin(folder, path)));
}
