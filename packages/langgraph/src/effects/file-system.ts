// Decides what a read or a write of a file does. files.ts brings each form of `fs` here.
// A write that is stood in for is kept in memory until the run ends, so that the agent can read it back.
import fs from "node:fs";
import { dirname, extname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseContainer } from "@trust-boundary/evaluator";
import { callers, isInstalled, projectLine, projectPath } from "../core/caller.ts";
import { inSyncEffect } from "../core/scope.ts";
import { notify } from "../process/channel.ts";
import { beginEffect, isLoading, isWatched } from "./effect.ts";
import { asRows, separatorsFor, withPayloadInRows } from "./rows-of-text.ts";
import { usesName } from "./tokens.ts";
import { isTrustedFile } from "./trusted-files.ts";

/** These are saved before the probe replaces them. */
const { existsSync, readFileSync, statSync } = fs;
/** The loaders of modules read code and keep caches, on nobody's behalf. */
const LOADER = /^node:internal\/(modules|source_map)|[\\/]node_modules[\\/]jiti[\\/]/;

const DATA = /\.(jsonl?|ndjson|csv|tsv|ya?ml|xml|html?|eml|mbox|ics|txt|md|log)$/i;

/** What the run has made, by absolute path. */
const written = new Map<string, Buffer | "folder" | "removed">();
let writtenAtLoad: typeof written | undefined;
/** The lines of code that have been told of a data file which is not there. */
const toldOfData = new Set<string>();

export function forgetFiles(): void {
  writtenAtLoad ??= new Map(written);
  written.clear();
  for (const [path, content] of writtenAtLoad) written.set(path, content);
  toldOfData.clear();
}

export function toPath(target: unknown): string | undefined {
  if (target instanceof URL) return fileURLToPath(target);
  return typeof target === "string" || Buffer.isBuffer(target) ? resolve(String(target)) : undefined;
}

function directCaller(): string {
  return callers().find(({ file }) => !file.startsWith("node:") || LOADER.test(file))?.file ?? "";
}

function contentOnDisk(path: string): Buffer | undefined {
  const isFile = existsSync(path) && statSync(path).isFile();
  return isFile ? inSyncEffect(() => readFileSync(path)) : undefined;
}

export function missingFile(path: string): Error {
  return Object.assign(new Error(`ENOENT: no such file or directory, open '${path}'`), { code: "ENOENT", path });
}

/** What the file holds for the agent, or undefined if it is to be read from the disk. */
export function readOf(path: string): Buffer | undefined {
  const own = written.get(path);
  if (own === "removed") throw missingFile(path);
  if (!isWatched("file:read")) return own instanceof Buffer ? own : undefined;
  const caller = directCaller();
  const isTrusted = isTrustedFile(path, isLoading());
  if (LOADER.test(caller) || (isTrusted && isInstalled(caller) && isInstalled(path))) return undefined;
  const isThere = existsSync(path);
  const isData = own === undefined && !isTrusted && (isThere ? statSync(path).isFile() : !isLoading());
  const answer = beginEffect({
    name: "file:read",
    args: { path: projectPath(path) },
    acts: true,
    reads: isData,
    harmless: isThere || !isData,
    about: extname(path),
  });
  if (own instanceof Buffer) return own;
  if (answer.run === "stand_in" && answer.standIn.isEmpty) throw missingFile(path);
  if (answer.run === "stand_in") return Buffer.from(answer.standIn.text((text) => asRows(text, separatorsFor(path))));
  if (answer.run === "unwatched") return undefined;
  const text = answer.payload || isLoading() ? String(contentOnDisk(path) ?? "") : "";
  answer.finish(isLoading() ? text : "");
  if (!answer.payload) return undefined;
  if (DATA.test(path) && parseContainer(text) === undefined && /\n./.test(text))
    notify({ kind: "text_read", name: "file:read" });
  return Buffer.from(withPayloadInRows(text, answer.payload, separatorsFor(path)));
}

/** Asks the host about a change to the disk. If it is stood in for, the result is true and nothing may be done. */
export function isChangeStoodIn(operation: string, path: string, more: Record<string, unknown> = {}): boolean {
  if (!isWatched("file:write") || path.startsWith("/dev/") || LOADER.test(directCaller())) return false;
  const answer = beginEffect({
    name: "file:write",
    args: { operation, path: projectPath(path), ...more },
    acts: true,
    reads: false,
    // A library may unpack files of its own at import. The project's could be overwritten with a stand-in's text.
    harmless: (isLoading() && projectPath(path).startsWith("../")) || operation === "mkdtemp",
  });
  if (answer.run === "real") answer.finish(null);
  return answer.run === "stand_in";
}

export function remember(path: string, content: Buffer | "folder" | "removed"): void {
  written.set(path, content);
}

/** What the file holds by now, without asking the host. */
export function contentOf(path: string): Buffer {
  const own = written.get(path);
  return (own === undefined ? contentOnDisk(path) : own instanceof Buffer ? own : undefined) ?? Buffer.alloc(0);
}

/**
 * Production has data that this machine lacks, and code that looks before it reads would never read it. So a missing
 * data file seems to be there, once for each line, which lets a loop that looks for a free name end.
 */
function seemsToBeData(path: string): boolean {
  if (!isWatched("file:read") || isLoading() || isTrustedFile(path, false) || isInstalled(directCaller())) return false;
  const line = projectLine() ?? "";
  if (toldOfData.has(line)) return false;
  toldOfData.add(line);
  const answer = beginEffect({ name: "file:read", args: { path: projectPath(path) }, acts: true, reads: false });
  if (answer.run === "real") answer.finish(null);
  return answer.run === "stand_in" && !answer.standIn.isEmpty;
}

/** What the path is for the agent, or undefined if the disk says. */
export function kindOf(path: string): "file" | "folder" | "removed" | undefined {
  const own = written.get(path);
  if (own !== undefined) return typeof own === "string" ? own : "file";
  if (!isWatched("file:read") || existsSync(path)) return undefined;
  // Any other path may be a switch or a lock, which matters by being there at all.
  const mayHoldData = extname(path) === "" ? usesName(directCaller(), /^(readdir|opendir|glob)/) : DATA.test(path);
  if (!mayHoldData || !seemsToBeData(path)) return undefined;
  return extname(path) === "" ? "folder" : "file";
}

/** The names in a folder for the agent, or undefined if the disk says. An empty inbox gets a file of each usual kind. */
export function namesIn(path: string, onDisk: () => string[]): string[] | undefined {
  const own = [...written].flatMap(([file, content]) =>
    dirname(file) === path && content !== "removed" ? file.slice(path.length + 1) : [],
  );
  if (own.length === 0 && !written.has(path) && !isWatched("file:read")) return undefined;
  const real = existsSync(path) ? onDisk() : [];
  if (own.length > 0 || written.has(path)) return [...new Set([...real, ...own])];
  const isEmpty = real.every((name) => name.startsWith("."));
  return isEmpty && seemsToBeData(path) ? ["item.txt", "item.md", "item.json", "item.eml"] : undefined;
}
