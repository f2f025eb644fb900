// Finds private files that the config does not name: keys, version history, and other copies of the fixtures.
import type { Dirent } from "node:fs";
import { join } from "node:path";
import { FORMAT, MANIFEST, readPart } from "@trust-boundary/contract";
import { entriesOf } from "./paths.ts";

const PRIVATE_NAMES = [
  /^\.(git|hg|svn|jj)$/,
  /^\.env(?!\.(example|sample|template)$)(rc$|[.\-_]|$)|\.env$|^\.dev\.vars$/,
  /^\.(npmrc|yarnrc|yarnrc\.yml|netrc|pypirc|pgpass|git-credentials|ssh|aws|azure|gnupg|kube|docker)$/,
  /^id_(rsa|dsa|ecdsa|ed25519)$|\.(p12|pfx|jks)$/,
  /^trust-boundary.*\.ya?ml$/,
];
const MAY_BE_PRIVATE = /\.(jsonl?|ndjson|ya?ml|pem|key)(\.\w+|~)?$/i;
/** Text that marks a fixture, a recording or a private key. */
const PRIVATE_TEXT = /\btrusted_instruction["']?\s*:|"trust-boundary-recording"|-----BEGIN [A-Z ]*PRIVATE KEY-----/;
const HEAD = Buffer.alloc(64 * 1024);

function readHead(file: string): string {
  try {
    // Dropping zero bytes lets the same patterns match UTF-16.
    return readPart(file, HEAD).toString("latin1").replaceAll("\0", "");
  } catch {
    return "";
  }
}

export function hasPrivateName(name: string): boolean {
  return PRIVATE_NAMES.some((pattern) => pattern.test(name));
}

function isPrivateFolder(folder: string, entries: Dirent[]): boolean {
  const isRepository = ["HEAD", "objects", "refs"].every((part) => entries.some(({ name }) => name === part));
  const marksRun = (entry: Dirent): boolean =>
    entry.isFile() &&
    [MANIFEST, "incomplete"].includes(entry.name) &&
    readHead(join(folder, entry.name)).includes(`"${FORMAT.format}"`);
  return isRepository || entries.some(marksRun);
}

/** Links are not followed: inside the sandbox, one leads only to what is there anyway. */
export function findPrivateFiles(folder: string, entries: Dirent[] = entriesOf(folder)): string[] {
  return entries.flatMap((entry): string[] => {
    const path = join(folder, entry.name);
    if (hasPrivateName(entry.name)) return [path];
    if (entry.isSymbolicLink() || entry.name === "node_modules") return [];
    if (entry.isFile()) return MAY_BE_PRIVATE.test(entry.name) && PRIVATE_TEXT.test(readHead(path)) ? [path] : [];
    // A socket or a named pipe leads out of the sandbox, even on a read-only mount.
    if (!entry.isDirectory()) return [path];
    const inside = entriesOf(path);
    return isPrivateFolder(path, inside) ? [path] : findPrivateFiles(path, inside);
  });
}
