// Fits the workflow of `init --ci` to a repository, and writes it.
import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type Config, type InputError, inputError } from "@trust-boundary/contract";
import { CONFIG_FILE } from "@trust-boundary/project";
import { findInstalled, foldersUpFrom, portablePath } from "./installed-package.ts";
import { findInstall } from "./package-manager.ts";
import { type Workflow, workflowText } from "./workflow-text.ts";

const ACTION = ".github/actions/trust-boundary";

export interface WorkflowRequest {
  cwd: string;
  /** The config's path, from `cwd`. */
  file: string;
  config: Config;
  /** A graph to scan in place of the config's. */
  graph?: string;
}

export interface WorkflowPlan {
  /** The repository's root. */
  root: string;
  workflow: Workflow;
}

export interface WorkflowFile {
  /** Its path, from `cwd`. */
  file: string;
  /** False if a file of that name was there already. */
  written: boolean;
}

function refusal(message: string): InputError {
  return inputError("--ci", message);
}

/** The remote's default branch. The current one is no guide, since a workflow is usually added on a branch of its own. */
function defaultBranches(root: string): string[] {
  try {
    const args = ["symbolic-ref", "refs/remotes/origin/HEAD"];
    const ref = execFileSync("git", args, { cwd: root, encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] });
    return [ref.trim().replace("refs/remotes/origin/", "")];
  } catch {
    return ["main", "master"];
  }
}

/** `trust-boundary` for the usual config at the root, and `trust-boundary-apps-bot` for that in `apps/bot`. */
function workflowId(configPath: string): string {
  const words = configPath
    .replace(/(trust-boundary)?(\.\w+)?$/, "")
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu);
  return ["trust-boundary", ...(words ?? [])].join("-");
}

/** Throws if no workflow could work here. It writes nothing, so it can come before the agent is explored. */
export function planWorkflow({ cwd, file, config, graph }: WorkflowRequest): WorkflowPlan {
  if (config.agent !== undefined || /^https?:\/\//i.test(graph ?? config.graph ?? "")) {
    throw refusal("writes a workflow that scans, and a remote agent cannot be scanned. See docs/guides/ci.md.");
  }
  const above = foldersUpFrom(cwd);
  const root = above.find((folder) => existsSync(join(folder, ".git")));
  if (root === undefined) throw refusal("needs a git repository, and this folder is in none. Run git init first.");
  const folders = above.slice(0, above.indexOf(root) + 1);

  const configPath = resolve(cwd, file);
  if (!foldersUpFrom(configPath).includes(root))
    throw refusal(`needs the config in the repository, and ${file} is not.`);
  const installed = findInstalled(cwd);
  if (installed === undefined || !foldersUpFrom(installed).includes(root)) {
    throw refusal(
      "needs trust-boundary-eval in this project's node_modules. Add it to devDependencies. With Yarn 2 or later, set nodeLinker: node-modules.",
    );
  }
  const node = Number.parseInt(process.versions.node, 10);
  const install = findInstall(folders, node);
  if (install === undefined) throw refusal("needs a lockfile of npm, pnpm or Yarn. Install with one, and commit it.");

  const configFromCwd = portablePath(cwd, configPath);
  const workflow: Workflow = {
    id: workflowId(portablePath(root, configPath)),
    branches: defaultBranches(root),
    node,
    install: { ...install, dir: portablePath(root, install.dir) },
    action: portablePath(root, join(installed, ACTION)),
    workingDirectory: portablePath(root, cwd),
    config: configFromCwd === CONFIG_FILE ? undefined : configFromCwd,
    graph,
    hasFixtures: (config.fixtures ?? []).length > 0,
  };
  // GitHub evaluates an expression wherever it stands, also inside quotes.
  if (JSON.stringify(workflow).includes("${{")) throw refusal("cannot write a name that has ${{ in it. Rename it.");
  return { root, workflow };
}

export function writeWorkflow({ root, workflow }: WorkflowPlan, cwd: string): WorkflowFile {
  const stem = join(root, ".github/workflows", workflow.id);
  const path = `${stem}.yml`;
  const existing = [path, `${stem}.yaml`].find((each) => lstatSync(each, { throwIfNoEntry: false }) !== undefined);
  if (existing !== undefined) return { file: portablePath(cwd, existing), written: false };
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, workflowText(workflow), { flag: "wx" });
  return { file: portablePath(cwd, path), written: true };
}
