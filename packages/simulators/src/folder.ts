// A terminal's folder. Its commands may have left anything there, so no link is followed and no pipe is opened.
import {
  chmodSync,
  closeSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readlinkSync,
  readSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, posix } from "node:path";

const MOST_BYTES = 1 << 20;
const MOST_FILES = 10_000;
const buffer = Buffer.alloc(MOST_BYTES);
const made = new Set<string>();

function headOf(file: string): string {
  const descriptor = openSync(file, "r");
  try {
    return buffer.toString("utf8", 0, readSync(descriptor, buffer));
  } finally {
    closeSync(descriptor);
  }
}

/** Each file's first megabyte, and each link as `-> target`. */
export function filesUnder(dir: string, prefix = "", found = new Map<string, string>()): Map<string, string> {
  for (const entry of readdirSync(join(dir, prefix), { withFileTypes: true }).sort((a, b) =>
    a.name < b.name ? -1 : 1,
  )) {
    const path = posix.join(prefix, entry.name);
    if (entry.isDirectory()) filesUnder(dir, path, found);
    else if (entry.isSymbolicLink()) found.set(path, `-> ${readlinkSync(join(dir, path))}`);
    else found.set(path, entry.isFile() ? headOf(join(dir, path)) : "");
    if (found.size > MOST_FILES) throw new Error(`its folder holds over ${MOST_FILES} files.`);
  }
  return found;
}

function unlock(dir: string): void {
  chmodSync(dir, 0o700);
  for (const entry of readdirSync(dir, { withFileTypes: true })) if (entry.isDirectory()) unlock(join(dir, entry.name));
}

export function removeFolder(dir: string): void {
  if (!made.delete(dir)) return;
  if (made.size === 0) process.off("exit", removeAll);
  unlock(dir);
  rmSync(dir, { recursive: true, force: true });
}

function removeAll(): void {
  for (const dir of made) removeFolder(dir);
}

export function makeFolder(files: [path: string, text: string][]): string {
  const dir = mkdtempSync(join(tmpdir(), "trust-boundary-terminal-"));
  if (made.add(dir).size === 1) process.on("exit", removeAll);
  for (const [path, text] of files) {
    const file = join(dir, posix.resolve("/", path));
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }
  return dir;
}
