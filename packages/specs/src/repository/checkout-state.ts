// Says which commit a folder's specs are, by comparing the bytes that were read with the commit's objects.
// `git status` is not asked: it runs programs that the folder's git config names, and can be told to overlook a change.
import { spawnSync } from "node:child_process";
import { hash } from "node:crypto";
import type { SpecSource } from "@trust-boundary/contract";
import { gitEnvironment } from "@trust-boundary/project/pinned";
import { isAmongSpecs, isYaml, type SpecFile } from "./layout.ts";

export interface ReadFile extends SpecFile {
  /** For a symbolic link, what it says, and the path in the repository that it leads to. */
  link?: { text: string; to: string };
}

function git(cwd: string, ...args: string[]): string {
  // With no protocol allowed, a partial clone cannot fetch what it lacks.
  const env = { ...gitEnvironment(), GIT_ALLOW_PROTOCOL: "" };
  const { status, stdout } = spawnSync("git", args, { cwd, env, encoding: "utf8", maxBuffer: 2 ** 28 });
  return status === 0 ? stdout : "";
}

/** Git may check a file out with CRLF, which the reader takes for LF. */
function isBlob(id: string | undefined, bytes: Buffer): boolean {
  const idOf = (content: Buffer): string =>
    hash(id?.length === 64 ? "sha256" : "sha1", Buffer.concat([Buffer.from(`blob ${content.length}\0`), content]));
  return idOf(bytes) === id || idOf(Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1")) === id;
}

export function checkoutStateOf(root: string, files: ReadFile[]): Pick<SpecSource, "state" | "commit" | "based_on"> {
  const head = git(root, "rev-parse", "--verify", "HEAD^{commit}").trim();
  const listing = head === "" ? "" : git(root, "ls-tree", "-r", "-z", head);
  const objects = new Map([...listing.matchAll(/ (\w+)\t([^\0]*)\0/g)].map(([, id = "", path = ""]) => [path, id]));
  const committed = [...objects.keys()].filter((path) => isAmongSpecs(path) && isYaml(path));
  if (committed.length === 0) return { state: "unversioned", commit: null };
  const isSame = ({ path, bytes, link }: ReadFile): boolean =>
    isBlob(objects.get(link?.to ?? path), bytes) && (!link || isBlob(objects.get(path), Buffer.from(link.text)));
  return committed.length === files.length && files.every(isSame)
    ? { state: "clean", commit: head }
    : { state: "modified", commit: null, based_on: head };
}
