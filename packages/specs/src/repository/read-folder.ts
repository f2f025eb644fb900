import { lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { InputError, inputError, type Problem, readProblem } from "@trust-boundary/contract";
import { relativeName } from "@trust-boundary/project";
import { checkoutStateOf, type ReadFile } from "./checkout-state.ts";
import { isAmongSpecs, isYaml, notFollowed, withinSizeLimits } from "./layout.ts";
import type { Source } from "./source.ts";

type Found = Omit<ReadFile, "bytes"> & { size: number };

export function isInside(dir: string, path: string): boolean {
  const steps = relativeName(dir, path);
  return steps.split("/")[0] !== ".." && !isAbsolute(steps);
}

/** A link stands for its target if that is a plain file inside the repository. */
function followLink(root: string, path: string): Found | undefined {
  try {
    const real = realpathSync(join(root, path));
    const target = statSync(real);
    if (!isInside(root, real) || !target.isFile()) return undefined;
    return { path, size: target.size, link: { text: readlinkSync(join(root, path)), to: relativeName(root, real) } };
  } catch {
    return undefined;
  }
}

function findAt(root: string, path: string, problems: Problem[]): Found[] {
  if (!isAmongSpecs(path)) return [];
  try {
    const entry = lstatSync(join(root, path));
    if (entry.isDirectory())
      return readdirSync(join(root, path)).flatMap((name) => findAt(root, `${path}/${name}`, problems));
    const linked = entry.isSymbolicLink() ? followLink(root, path) : undefined;
    if (entry.isFile() || linked) return isYaml(path) ? [linked ?? { path, size: entry.size }] : [];
    problems.push(notFollowed(path, entry.isSymbolicLink() ? "symbolic link" : "pipe, socket or device"));
  } catch (error) {
    problems.push(readProblem(path, error));
  }
  return [];
}

function rootOf(folder: string, cwd: string): [root: string, names: string[]] {
  try {
    const root = realpathSync(resolve(cwd, folder));
    if (statSync(root).isDirectory()) return [root, readdirSync(root)];
  } catch (error) {
    throw new InputError([readProblem(folder, error)]);
  }
  throw inputError(folder, "is not a folder. Name the one that holds agents/ and datasets/.");
}

/** Reads the specs in a folder as they are now, committed or not. */
export function readFolder(folder: string, cwd: string): Source {
  const [root, names] = rootOf(folder, cwd);
  const problems: Problem[] = [];
  const found = names.flatMap((name) => findAt(root, name, problems));
  const files = withinSizeLimits(found, problems).flatMap(({ path, link }): ReadFile[] => {
    try {
      return [{ path, link, bytes: readFileSync(join(root, link?.to ?? path)) }];
    } catch (error) {
      problems.push(readProblem(path, error));
      return [];
    }
  });
  const label = isAbsolute(folder) ? folder : relativeName(cwd, resolve(cwd, folder)) || ".";
  return { files, problems, origin: { repository: label, ...checkoutStateOf(root, files) }, label, dir: root };
}
