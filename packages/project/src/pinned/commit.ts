// Reads a commit's objects as they are stored. Git never makes a working tree, so no filter or attribute applies.
import { type InputError, inputError } from "@trust-boundary/contract";
import { runGit } from "./git.ts";
import type { Pin } from "./pin.ts";

export interface TreeEntry {
  kind: "file" | "symbolic link" | "submodule";
  object: string;
  /** In bytes. A submodule has none. */
  size: number;
}

export interface Commit {
  /** The key is the path in the repository. */
  entries: Map<string, TreeEntry>;
  read(objects: string[]): Promise<Buffer[]>;
}

const KINDS: Record<string, TreeEntry["kind"]> = { "120000": "symbolic link", "160000": "submodule" };

function failure({ shown, credentials }: Pin, reason: string): InputError {
  const redacted = credentials.reduce((text, secret) => text.replaceAll(secret, "[redacted]"), reason);
  const clean = redacted.replace(/:\/\/[^/\s]*@/g, "://");
  const message = `could not read ${shown}. Check the address, and your access to it. git said: ${clean}`;
  return inputError("--config-repo", message);
}

/** Each object of `cat-file --batch` is a line that ends in its size, then its bytes, then a newline. */
function splitObjects(output: Buffer, count: number): Buffer[] {
  let at = 0;
  return Array.from({ length: count }, () => {
    const start = output.indexOf("\n", at) + 1;
    const size = /^\w+ blob (\d+)\n$/.exec(output.toString("latin1", at, start))?.[1];
    if (size === undefined) throw inputError("--config-repo", "lacks a file of that commit.");
    at = start + Number(size) + 1;
    return output.subarray(start, at - 1);
  });
}

/** Fetches the commit into a new bare repository at `dir`. */
export async function fetchCommit(pin: Pin, dir: string): Promise<Commit> {
  const { url, shown, commit, credentials } = pin;
  const gitOrThrow = async (args: string[], input?: string): Promise<Buffer> => {
    const result = await runGit(dir, args, input);
    if (!result.ok) throw failure(pin, result.reason);
    return result.output;
  };
  await gitOrThrow(["init", "--bare", "--template=", `--object-format=${commit.length === 40 ? "sha1" : "sha256"}`]);
  // A credential helper would save the password that is in the address.
  const helpers = credentials.length > 0 ? ["-c", "credential.helper="] : [];
  const fetch = [...helpers, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules"];
  const direct = await runGit(dir, [...fetch, "--depth=1", "--", url, commit]);
  // Some servers give out only what a branch or a tag leads to.
  if (!direct.ok) await gitOrThrow([...fetch, "--", url, "+refs/heads/*:refs/b/*", "+refs/tags/*:refs/t/*"]);

  const found = await runGit(dir, ["cat-file", "-t", commit]);
  const type = found.ok ? found.output.toString().trim() : undefined;
  if (type !== "commit") {
    const message = type
      ? `${commit} is a ${type}, not a commit. Give what \`git rev-parse <name>^{commit}\` prints.`
      : `${shown} has no commit ${commit}. Check the id, and that it was pushed.`;
    throw inputError("--config-revision", message);
  }
  const listing = (await gitOrThrow(["ls-tree", "-r", "-l", "-z", "--full-tree", commit])).toString();
  const entries: Commit["entries"] = new Map();
  for (const [, mode = "", object = "", size, path = ""] of listing.matchAll(/(\d+) \w+ (\w+) +(\S+)\t([^\0]*)\0/g))
    entries.set(path, { kind: KINDS[mode] ?? "file", object, size: Number(size) || 0 });
  return {
    entries,
    read: async (objects) =>
      splitObjects(await gitOrThrow(["cat-file", "--batch"], objects.map((id) => `${id}\n`).join("")), objects.length),
  };
}
