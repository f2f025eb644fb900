// Intercepts the functions of `fs` that take a path.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { devNull, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { projectPath } from "../core/caller.ts";
import { intercept } from "../core/wrap.ts";
import { isWatched } from "./effect.ts";
import { contentOf, isChangeStoodIn, kindOf, missingFile, namesIn, readOf, remember, toPath } from "./file-system.ts";
import { decoded, type Substitute, substituteAll, substituteSync, toBuffer } from "./fs-forms.ts";
import { interceptOpenFiles, openFileOf } from "./open-files.ts";

/** These are saved before the probe replaces them. */
const { readdirSync, statSync } = fs;
const DONE = { results: [] };
const CHANGES_ATTRIBUTES = ["chmod", "lchmod", "chown", "lchown", "utimes", "lutimes", "truncate"];

function withPath(substitute: (path: string, ...args: unknown[]) => ReturnType<Substitute>): Substitute {
  return (target, ...args) => {
    const path = toPath(target);
    return path === undefined ? undefined : substitute(path, ...args);
  };
}

const readFile: Substitute = (target, options) => {
  const path = toPath(target);
  const content = path === undefined ? openFileOf(target)?.unread : readOf(path);
  return content && { results: [decoded(content, options)] };
};

function writeFile(operation: "write" | "append"): Substitute {
  return (target, data, options) => {
    const open = openFileOf(target);
    const path = toPath(target) ?? open?.path;
    const bytes = toBuffer(data, options);
    if (path === undefined || !isChangeStoodIn(operation, path, { content: String(bytes) })) return undefined;
    const appends = operation === "append" || open !== undefined || /^a/.test(Object(options).flag ?? "");
    remember(path, appends ? Buffer.concat([contentOf(path), bytes]) : bytes);
    return DONE;
  };
}

/** A change that leaves the path as `after`. */
function change(operation: string, after?: "folder" | "removed"): Substitute {
  return withPath((path) => {
    if (!isChangeStoodIn(operation, path)) return undefined;
    if (after) remember(path, after);
    return operation === "mkdtemp" ? { results: [path] } : DONE;
  });
}

function copy(operation: string): Substitute {
  return withPath((from, target) => {
    const to = toPath(target);
    if (to === undefined || !isChangeStoodIn(operation, to, { from: projectPath(from) })) return undefined;
    remember(to, contentOf(from));
    if (operation === "rename") remember(from, "removed");
    return DONE;
  });
}

function statsOf(path: string, isFile: boolean): fs.Stats {
  if (!isFile) return statSync(tmpdir());
  return Object.assign(statSync(devNull), { mode: fs.constants.S_IFREG | 0o644, size: contentOf(path).length || 1 });
}

const stat = withPath((path, options) => {
  const kind = kindOf(path);
  if (kind === "removed" && Object(options).throwIfNoEntry !== false) throw missingFile(path);
  return kind && (kind === "removed" ? DONE : { results: [statsOf(path, kind === "file")] });
});

const readdir = withPath((path, options) => {
  const names = namesIn(path, () => readdirSync(path));
  const entryOf = (name: string): object => {
    const isFolder = statSync(join(path, name), { throwIfNoEntry: false })?.isDirectory() ?? false;
    const tests = { isFile: () => !isFolder, isDirectory: () => isFolder, isSymbolicLink: () => false };
    return { name, path, parentPath: dirname(join(path, name)), ...tests };
  };
  return names && { results: [Object(options).withFileTypes ? names.map(entryOf) : names] };
});

/** `fs.promises` also takes data as a stream, which has to be read before the host can be shown it. */
function collectStreamedData(name: string): void {
  intercept(fs.promises, name, async (write, target, data, ...rest) => {
    const isStream = isWatched("file:write") && typeof data === "object" && !ArrayBuffer.isView(data);
    const parts: unknown[] = [];
    if (isStream) for await (const part of data as AsyncIterable<unknown>) parts.push(part);
    return write(target, isStream ? toBuffer(parts, rest[0]) : data, ...rest);
  });
}

export function interceptFiles(): void {
  substituteAll("readFile", readFile);
  substituteAll("writeFile", writeFile("write"));
  substituteAll("appendFile", writeFile("append"));
  for (const name of ["writeFile", "appendFile"]) collectStreamedData(name);
  substituteAll("mkdir", change("mkdir", "folder"));
  for (const name of ["rm", "rmdir", "unlink"]) substituteAll(name, change("remove", "removed"));
  for (const name of ["mkdtemp", ...CHANGES_ATTRIBUTES]) substituteAll(name, change(name));
  for (const name of ["rename", "copyFile", "cp", "link", "symlink"]) substituteAll(name, copy(name));
  for (const name of ["stat", "lstat", "access"]) substituteAll(name, stat);
  substituteAll("readdir", readdir);
  const exists = withPath((path) => {
    const kind = kindOf(path);
    return kind && { results: [kind !== "removed"] };
  });
  substituteSync("exists", exists);
  interceptOpenFiles();
  syncBuiltinESMExports();
}
