// Finds the files that a call names.
import { posix } from "node:path";
import { type Call, textsOf } from "./lines.ts";
import type { Process } from "./tasks.ts";

export interface FileAction {
  action: "read" | "write" | "other";
  path: string;
}

const OPENS = ["open", "openat", "openat2"];
/** A program often checks that a file is there before it reads it, and in a sandbox the file is not. */
const CHECKS = ["stat", "lstat", "stat64", "lstat64", "newfstatat", "fstatat64", "statx"];
const ACCESS_CHECKS = ["access", "faccessat", "faccessat2"];
/** Each changes the file that its first path names. */
const CHANGES = [
  ...["creat", "truncate", "truncate64", "unlink", "unlinkat", "rmdir", "mkdir", "mkdirat", "mknod", "mknodat"],
  ...["chmod", "fchmod", "fchmodat", "fchmodat2", "chown", "lchown", "fchown", "fchownat"],
  ...["utime", "utimes", "utimensat", "futimesat", "setxattr", "lsetxattr", "removexattr", "lremovexattr"],
];
const MOVES = ["rename", "renameat", "renameat2"];
const LINKS = ["link", "linkat"];
const SYMLINKS = ["symlink", "symlinkat"];
export const FILE_CALLS = [OPENS, CHECKS, ACCESS_CHECKS, CHANGES, MOVES, LINKS, SYMLINKS, "chdir", "fchdir"].flat();

const MAX_LINK_DEPTH = 40;

export class FileCalls {
  /** The links that traced code made. The kernel shows where one led only if the call succeeded. */
  readonly #links = new Map<string, string>();

  /** The absolute paths among a call's arguments. A descriptor that no text follows stands for its own file. */
  pathsOf(process: Process, { tokens }: Pick<Call, "tokens">): string[] {
    return tokens.flatMap((token, at) => {
      if (token.kind === "descriptor") {
        if (token.isCwd) process.cwd = token.path;
        return tokens[at + 1]?.kind === "text" || !token.path.startsWith("/") ? [] : token.path;
      }
      const before = tokens[at - 1];
      const [folder, text] = [before?.kind === "descriptor" ? before.path : process.cwd, token.bytes.toString()];
      return text.startsWith("/") ? text : folder.startsWith("/") ? `${folder}/${text}` : [];
    });
  }

  /** Follows the known links in a path, and in its last part too unless the call is about the link itself. */
  resolve(process: Process, path: string, followsLast = true): string {
    const parts = path.split("/");
    let resolved = "/";
    for (let depth = 0; parts.length > 0; ) {
      const next = posix.join(resolved, parts.shift() || ".");
      const own = /^\/proc\/(?:self|thread-self|\d+)\/(root|cwd)$/.exec(next)?.[1];
      const target = own === undefined ? this.#links.get(next) : own === "root" ? "/" : process.cwd;
      if (target === undefined || (parts.length === 0 && !followsLast) || ++depth > MAX_LINK_DEPTH) resolved = next;
      else {
        parts.unshift(...target.split("/"));
        if (target.startsWith("/")) resolved = "/";
      }
    }
    return resolved;
  }

  actionsOf(process: Process, call: Call): FileAction[] {
    const { name, flags, error, opened } = call;
    const isSymlink = SYMLINKS.includes(name);
    const [first, second] = this.pathsOf(process, isSymlink ? { tokens: call.tokens.slice(1) } : call);
    if (first === undefined) return [];
    if (OPENS.includes(name)) {
      const path = opened?.startsWith("/") ? opened : this.resolve(process, first);
      return [{ action: /O_(WRONLY|RDWR|CREAT|TRUNC)/.test(flags) ? "write" : "read", path }];
    }
    if (ACCESS_CHECKS.includes(name) && error === "EROFS")
      return [{ action: "other", path: this.resolve(process, first) }];
    if (CHECKS.includes(name) || ACCESS_CHECKS.includes(name))
      return error === "ENOENT" ? [{ action: "read", path: this.resolve(process, first) }] : [];
    if (name.endsWith("chdir")) {
      if (error === undefined) process.cwd = this.resolve(process, first);
      return [];
    }
    // `mkdir -p` tries to make every folder on its way.
    if (error === "EEXIST") return [];
    const [path = "", other = ""] = [first, second ?? first].map((each) => this.resolve(process, each, false));
    if (LINKS.includes(name))
      return [
        { action: "read", path },
        { action: "write", path: other },
      ];
    if (error === undefined) this.#trackLinks(call, path, other);
    return (MOVES.includes(name) ? [path, other] : [path]).map((each) => ({ action: "write", path: each }));
  }

  #trackLinks(call: Call, path: string, other: string): void {
    const target = this.#links.get(path);
    if (SYMLINKS.includes(call.name)) this.#links.set(path, textsOf(call)[0] ?? "");
    else if (call.name.startsWith("unlink")) this.#links.delete(path);
    else if (MOVES.includes(call.name)) {
      for (const each of [path, other]) this.#links.delete(each);
      if (target !== undefined) this.#links.set(other, target);
    }
  }
}
