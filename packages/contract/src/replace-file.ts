import { chmodSync, renameSync, rmSync, writeFileSync } from "node:fs";

/** Writes through a rename, so that no reader sees half a file, and a link at `path` is replaced and not followed. */
export function replaceFile(path: string, content: string | Uint8Array, mode?: number): void {
  const temporary = `${path}.${process.pid}`;
  // A killed process with the same id, which is usual in a container, may have left one behind.
  rmSync(temporary, { force: true });
  writeFileSync(temporary, content, { flag: "wx", mode });
  // The umask may have taken bits from the mode.
  if (mode !== undefined) chmodSync(temporary, mode);
  renameSync(temporary, path);
}
