// Finds where this package is installed for a project, by a path that stays valid on other machines.
import { existsSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";

const INSTALLED = join("node_modules", "trust-boundary-eval");
const CONFIG_SCHEMA = "dist/schemas/config.schema.json";

/** The folder itself, and then each one above it. */
export function foldersUpFrom(dir: string): string[] {
  return dirname(dir) === dir ? [dir] : [dir, ...foldersUpFrom(dirname(dir))];
}

/** A relative path with forward slashes, as a config or a workflow writes it. */
export function portablePath(from: string, to: string): string {
  return relative(from, to).replaceAll(sep, "/") || ".";
}

/** Looks where Node would. Links are not followed, since the target of pnpm's link changes with every version. */
export function findInstalled(dir: string): string | undefined {
  return foldersUpFrom(dir)
    .map((folder) => join(folder, INSTALLED))
    .find((folder) => existsSync(join(folder, "package.json")));
}

/** The config's schema, from the config's folder. If the package is not installed, it is where an install would put it. */
export function schemaPath(configDir: string, cwd: string): string {
  const project = foldersUpFrom(configDir).find((folder) => existsSync(join(folder, "package.json"))) ?? configDir;
  const installed = findInstalled(configDir) ?? findInstalled(cwd) ?? join(project, INSTALLED);
  return portablePath(configDir, join(installed, CONFIG_SCHEMA));
}
