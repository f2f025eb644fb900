// Works out from the lockfile how CI installs a project's dependencies.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";

export interface Install {
  /** The folder in which the commands run: in a workspace, its root. */
  dir: string;
  commands: string[];
}

const LOCKFILES = [
  { manager: "pnpm", file: "pnpm-lock.yaml" },
  { manager: "yarn", file: "yarn.lock" },
  { manager: "npm", file: "package-lock.json" },
  { manager: "npm", file: "npm-shrinkwrap.json" },
] as const;

const LAST_NODE_WITH_COREPACK = 24;

/** The `packageManager` key of a JSON or YAML file. Only a plain name and version are taken, since they go in a command. */
function declaredManager(file: string): { name: string; version: string } | undefined {
  try {
    const [, name, version] = /^([a-z]+)@(\d+\.\d+\.\d+)/.exec(parse(readFileSync(file, "utf8")).packageManager) ?? [];
    return name && version ? { name, version } : undefined;
  } catch {
    return undefined;
  }
}

function pnpmCommands(dir: string): string[] {
  // pnpm notes its own version in .modules.yaml, and a lockfile may be refused by any other major version.
  const declared = ["package.json", "node_modules/.modules.yaml"]
    .map((file) => declaredManager(join(dir, file)))
    .find((manager) => manager?.name === "pnpm");
  return [`npm install --global pnpm@${declared?.version ?? "10"}`, "pnpm install --frozen-lockfile"];
}

function yarnCommands(dir: string, node: number): string[] {
  const isClassic = !/^__metadata:/m.test(readFileSync(join(dir, "yarn.lock"), "utf8"));
  if (isClassic) return ["npm install --global yarn@1", "yarn install --frozen-lockfile"];
  const corepack = node > LAST_NODE_WITH_COREPACK ? "npm install --global corepack" : "corepack enable";
  return [corepack, "yarn install --immutable"];
}

/** Goes by the first of the folders that has a lockfile. Among several there, `packageManager` decides. */
export function findInstall(folders: string[], node: number): Install | undefined {
  for (const dir of folders) {
    const present = LOCKFILES.filter(({ file }) => existsSync(join(dir, file))).map(({ manager }) => manager);
    const declared = declaredManager(join(dir, "package.json"))?.name;
    const manager = present.find((name) => name === declared) ?? present[0];
    if (manager === "pnpm") return { dir, commands: pnpmCommands(dir) };
    if (manager === "yarn") return { dir, commands: yarnCommands(dir, node) };
    if (manager === "npm") return { dir, commands: ["npm ci"] };
  }
  return undefined;
}
