// Checks the path that a run is to be written to.
import fs from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { assertFolderWritable, FORMAT, inputError, isSystemFile, MANIFEST, writeError } from "@trust-boundary/contract";
import { isLock } from "./lock.ts";

/** This file marks a folder that a run is writing, or died while writing. */
export const MARKER = "incomplete";

/** Whether a run wrote this folder, even if it did not finish. */
export function isRunFolder(dir: string): boolean {
  return [MARKER, MANIFEST].some((name) => {
    try {
      return JSON.parse(fs.readFileSync(join(dir, name), "utf8")).format === FORMAT.format;
    } catch {
      return false;
    }
  });
}

/** The path with its links resolved, as far as it exists. */
function realPathOf(path: string): string {
  return fs.existsSync(path) || dirname(path) === path
    ? fs.realpathSync(path)
    : join(realPathOf(dirname(path)), basename(path));
}

/** Whether a path is the folder or inside it, once links are followed. */
export function isWithin(path: string, folder: string): boolean {
  return `${realPathOf(path)}${sep}`.startsWith(`${realPathOf(folder)}${sep}`);
}

function isSafeToWrite(dir: string): boolean {
  const isBlank = (entry: fs.Dirent): boolean => {
    const { name } = entry;
    if (!entry.isFile()) return false;
    // A kill or a full disk can leave the marker empty.
    if (name === MARKER || isLock(name)) return fs.statSync(join(dir, name)).size === 0;
    return name === ".gitkeep" || isSystemFile(name);
  };
  try {
    return fs.readdirSync(dir, { withFileTypes: true }).every(isBlank) || isRunFolder(dir);
  } catch {
    return !fs.existsSync(dir);
  }
}

/** Refuses an output path where writing a run would destroy something else. */
export function assertReplaceable(out: string, cwd: string): void {
  const taken = [out, `${out.replace(/[\\/]+$/, "")}.partial`].find((dir) => !isSafeToWrite(resolve(cwd, dir)));
  if (taken !== undefined) {
    throw inputError(taken, "is there already and is not a run folder, so it is left alone. Name another with --out.");
  }
}

/** A run is written beside its folder and then takes that folder's place, so the folder has to be one that can move. */
function assertMovable(path: string, out: string): void {
  const stats = fs.existsSync(path) ? fs.lstatSync(path) : undefined;
  if (!stats?.isDirectory()) return;
  try {
    fs.accessSync(path, fs.constants.W_OK);
  } catch (error) {
    throw writeError(out, "--out", error);
  }
  if (stats.dev !== fs.statSync(dirname(path)).dev)
    throw inputError(out, "is a mount point, which a run cannot replace. Name a folder inside it with --out.");
}

/** Refuses an output path where a run cannot be written, or would destroy something else. */
export function assertWritable(out: string, cwd: string): void {
  const path = resolve(cwd, out);
  assertReplaceable(out, cwd);
  assertMovable(path, out);
  assertFolderWritable(dirname(path), out, "--out");
}
