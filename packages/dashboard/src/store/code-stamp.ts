// Tells whether the agent's code is still what a run tested.
import { readFileSync } from "node:fs";
import { relative, resolve } from "node:path";
import { sha256 } from "@trust-boundary/evidence";
import { isFile } from "@trust-boundary/project";

/** A script's path from the project's folder, and the hash of its bytes. */
export type CodeStamp = { file: string; hash: string }[];

function hashOf(path: string): string {
  return isFile(path) ? sha256(readFileSync(path)) : "";
}

export function stampOf(scripts: string[], cwd: string): CodeStamp {
  return scripts.map((path) => ({ file: relative(cwd, path), hash: hashOf(path) }));
}

export function isCodeChanged(stamp: CodeStamp, cwd: string): boolean {
  return stamp.some(({ file, hash }) => hashOf(resolve(cwd, file)) !== hash);
}
