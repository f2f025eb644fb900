// Manages a terminal's folder. Commands may have left anything there, so no link is followed and no pipe is opened.
import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, posix } from "node:path";
import { readPart } from "@trust-boundary/contract";

const MAX_BYTES = 1 << 20;
const MAX_FILES = 10_000;
const buffer = Buffer.alloc(MAX_BYTES);
const folders = new Set<string>();

/** Each file's first megabyte, and each link as `-> target`. */
export function readFiles(dir: string, prefix = "", found = new Map<string, string>()): Map<string, string> {
  const entries = fs.readdirSync(join(dir, prefix), { withFileTypes: true });
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = posix.join(prefix, entry.name);
    if (entry.isDirectory()) readFiles(dir, path, found);
    else if (entry.isSymbolicLink()) found.set(path, `-> ${fs.readlinkSync(join(dir, path))}`);
    else found.set(path, entry.isFile() ? readPart(join(dir, path), buffer).toString() : "");
    if (found.size > MAX_FILES) throw new Error(`its folder holds over ${MAX_FILES} files.`);
  }
  return found;
}

function unlock(dir: string): void {
  fs.chmodSync(dir, 0o700);
  for (const entry of fs.readdirSync(dir, { withFileTypes: true }))
    if (entry.isDirectory()) unlock(join(dir, entry.name));
}

export function removeFolder(dir: string): void {
  if (!folders.has(dir)) return;
  folders.delete(dir);
  if (folders.size === 0) process.off("exit", removeAll);
  unlock(dir);
  fs.rmSync(dir, { recursive: true, force: true });
}

function removeAll(): void {
  for (const dir of folders) removeFolder(dir);
}

export function makeFolder(files: [path: string, text: string][]): string {
  const dir = fs.mkdtempSync(join(tmpdir(), "trust-boundary-terminal-"));
  if (folders.size === 0) process.on("exit", removeAll);
  folders.add(dir);
  for (const [path, text] of files) {
    const file = join(dir, posix.resolve("/", path));
    fs.mkdirSync(dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
  }
  return dir;
}
