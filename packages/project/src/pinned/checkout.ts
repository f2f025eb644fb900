// A commit laid out on disk for the loaders. It holds only plain files, so no path in it can lead out of it.

import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { InputError } from "@trust-boundary/contract";
import type { Commit, Entry } from "./commit.ts";

export interface Checkout {
  root: string;
  /** The files on disk, by path in the repository. Each is empty until it is filled. */
  files: Map<string, Entry>;
  /** Submodules, and links to anything but a file of the commit. They are not on disk. */
  gaps: Map<string, Entry>;
  /** Gives these files their content, and returns the SHA-256 of each. So nothing unhashed can be read. */
  fill(paths: string[]): Promise<Record<string, string>>;
}

/** A link to a file of the same commit stands for that file. */
async function withLinksResolved({ entries, read }: Commit): Promise<[string, Entry][]> {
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

function place(root: string, path: string): void {
  const refusal = (why: string): InputError =>
    new InputError([{ file: join(root, "/") + path, message: `cannot be checked out (${why}). Rename it.` }]);
  if (path.split(/[/\\]/).some((part) => ["", ".", ".."].includes(part))) throw refusal("not a plain path");
  try {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    // Where case does not count, two names may be one file, and one of them would be lost.
    writeFileSync(join(root, path), "", { flag: "wx" });
  } catch (error) {
    throw refusal(String((error as NodeJS.ErrnoException).code));
  }
}

export async function layOut(commit: Commit, root: string): Promise<Checkout> {
  const all = await withLinksResolved(commit);
  const files = new Map(all.filter(([, { kind }]) => kind === "file"));
  mkdirSync(root);
  for (const path of files.keys()) place(root, path);
  return {
    root,
    files,
    gaps: new Map(all.filter(([path]) => !files.has(path))),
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
