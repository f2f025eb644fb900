import { renameSync, rmSync, writeFileSync } from "node:fs";

/** Writes through a rename, so that no reader sees half a file, and a link at `path` is replaced and not followed. */
export function replaceFile(path: string, content: string | Uint8Array): void {
  const temporary = `${path}.${process.pid}`;
  // A killed process with the same id, which is usual in a container, may have left one behind.
  rmSync(temporary, { force: true });
  writeFileSync(temporary, content, { flag: "wx" });
  renameSync(temporary, path);
}
