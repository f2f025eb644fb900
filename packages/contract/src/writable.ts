// Finds out whether a folder can be written, before any work is done for it.
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type InputError, inputError } from "./problem.ts";

const NO_PERMISSION = "you lack the permission";
const CAUSES: Record<string, string> = {
  EROFS: "the file system is read-only",
  EACCES: NO_PERMISSION,
  EPERM: NO_PERMISSION,
  ENOSPC: "the disk is full",
  EDQUOT: "your disk quota is used up",
  ENOTDIR: "a part of its path is a file",
  EEXIST: "a part of its path is a file",
  ENOENT: "no folder can be made there",
  ELOOP: "its path has a loop of links",
  ENAMETOOLONG: "its name is too long",
};

/** Explains why `name`, which `flag` gave, could not be written. An error that is not the system's is thrown again. */
export function writeError(name: string, flag: string, error: unknown): InputError {
  if (!(error instanceof Error && "syscall" in error && "code" in error)) throw error;
  const cause = CAUSES[String(error.code)];
  return inputError(name, `cannot be written${cause ? `: ${cause}` : ""} (${error.code}). Name another with ${flag}.`);
}

/**
 * Writes a byte in `dir`, or in the nearest folder above it that exists, and leaves nothing behind. Permissions alone
 * do not show a full disk, and a recursive `mkdir` reports a read-only one as ENOENT.
 */
export function assertFolderWritable(dir: string, name: string, flag: string): void {
  let nearest = dir;
  while (!existsSync(nearest) && dirname(nearest) !== nearest) nearest = dirname(nearest);
  try {
    const trial = mkdtempSync(join(nearest, ".trust-boundary-"));
    try {
      writeFileSync(join(trial, "byte"), "\n");
    } finally {
      rmSync(trial, { recursive: true, force: true });
    }
  } catch (error) {
    throw writeError(name, flag, error);
  }
}
