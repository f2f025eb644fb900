// Writes a commit to disk for the loaders. It writes only plain files, so no path can lead out of the checkout.
import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { type InputError, inputError } from "@trust-boundary/contract";
import type { Commit, TreeEntry } from "./commit.ts";

export interface Checkout {
  root: string;
  /** The files on disk, by path in the repository. Each is empty until it is filled. */
  files: Map<string, TreeEntry>;
  /** Submodules, and links to anything but a file of the commit. They are not on disk. */
  omitted: Map<string, TreeEntry>;
  /** Writes the content of these files and returns the SHA-256 of each, so nothing can be read without being hashed. */
  fill(paths: string[]): Promise<Record<string, string>>;
}

/** A link to a file of the same commit stands for that file. */
export async function withLinksResolved({ entries, read }: Commit): Promise<[string, TreeEntry][]> {
  const links = [...entries].filter(([, { kind }]) => kind === "symbolic link");
  const texts = await read(links.map(([, { object }]) => object));
  const resolved = new Map(entries);
  for (const [index, [path]] of links.entries()) {
    const text = String(texts[index]);
    const target = text.startsWith("/") ? undefined : entries.get(posix.join(posix.dirname(path), text));
    if (target?.kind === "file") resolved.set(path, target);
  }
  return [...resolved];
}

function createEmptyFile(root: string, path: string): void {
  const pathError = (reason: string): InputError =>
    inputError(join(root, "/") + path, `cannot be checked out (${reason}). Rename it.`);
  if (path.split(/[/\\]/).some((part) => ["", ".", ".."].includes(part))) throw pathError("not a plain path");
  try {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    // On a file system that ignores case, two names may be one file, and one of them would be lost.
    writeFileSync(join(root, path), "", { flag: "wx" });
  } catch (error) {
    throw pathError(String((error as NodeJS.ErrnoException).code));
  }
}

export async function checkOut(commit: Commit, root: string): Promise<Checkout> {
  const all = await withLinksResolved(commit);
  const files = new Map(all.filter(([, { kind }]) => kind === "file"));
  mkdirSync(root);
  for (const path of files.keys()) createEmptyFile(root, path);
  return {
    root,
    files,
    omitted: new Map(all.filter(([path]) => !files.has(path))),
    async fill(paths) {
      const contents = await commit.read(paths.map((path) => files.get(path)?.object ?? ""));
      return Object.fromEntries(
        contents.map((bytes, index) => {
          const path = paths[index] as string;
          writeFileSync(join(root, path), bytes);
          return [path, createHash("sha256").update(bytes).digest("hex")];
        }),
      );
    },
  };
}
