// Writes a suite's files, and replaces only those that an earlier import wrote and nobody has changed since.
import { createHash } from "node:crypto";
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { decodeText, InputError } from "@trust-boundary/contract";

const RECEIPT = ".imported.json";

/** Line ends do not count, since git may convert those of a committed suite. */
export function hashOf(text: string): string {
  return createHash("sha256").update(text.replaceAll("\r\n", "\n")).digest("hex");
}

function refuse(file: string, message: string): never {
  throw new InputError([{ file, message }]);
}

/** The hashes of an earlier import's files. Only names that are really in the folder count, so none leads out of it. */
function earlierFiles(out: string): Map<string, unknown> {
  if (!existsSync(out)) return new Map();
  if (!statSync(out).isDirectory()) refuse(out, "is a file. Give --out a folder.");
  const present = readdirSync(out);
  if (present.length === 0) return new Map();
  const receipt = join(out, RECEIPT);
  if (!lstatSync(receipt, { throwIfNoEntry: false })?.isFile())
    refuse(out, "holds files that no import wrote. Give --out a new or empty folder.");
  try {
    const { files } = JSON.parse(decodeText(readFileSync(receipt), receipt));
    return new Map(Object.entries(files).filter(([name]) => present.includes(name)));
  } catch {
    return refuse(receipt, "is damaged, so the earlier import's files cannot be told. Give --out a new folder.");
  }
}

export function writeSuite(out: string, files: Map<string, string>): void {
  const earlier = earlierFiles(out);
  const stat = (name: string) => lstatSync(join(out, name), { throwIfNoEntry: false });
  const isOurs = (name: string): boolean =>
    stat(name)?.isFile() === true && hashOf(readFileSync(join(out, name), "utf8")) === earlier.get(name);
  const taken = existsSync(out) ? [...files.keys()].filter((name) => stat(name) && !isOurs(name)) : [];
  if (taken.length > 0) {
    const message = "is not as an import left it, and would be overwritten. Move it away, or give another --out.";
    throw new InputError(taken.map((name) => ({ file: join(out, name), message })));
  }
  try {
    mkdirSync(out, { recursive: true });
  } catch (error) {
    refuse(out, `cannot be made (${(error as NodeJS.ErrnoException).code}). Give another --out.`);
  }
  for (const name of [...earlier.keys()].filter(isOurs)) rmSync(join(out, name));
  // The receipt goes first, so that an import which is cut short can be repeated.
  const hashes = Object.fromEntries([...files].map(([name, text]) => [name, hashOf(text)]));
  writeFileSync(join(out, RECEIPT), `${JSON.stringify({ version: 1, files: hashes }, null, 2)}\n`);
  for (const [name, text] of files) writeFileSync(join(out, name), text);
}
