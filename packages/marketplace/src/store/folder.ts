// The marketplace's folder, `marketplace/` inside the one that --data names. Several processes use it at once, and on
// a shared volume several machines, so each file is written whole and then moved or linked into place.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { InputError, inputError, type JsonObject, readProblem, writeError } from "@trust-boundary/contract";
import { isObject, parseContainer } from "@trust-boundary/evaluator";
import { jsonText } from "@trust-boundary/evidence";

const MARKER = "marketplace.json";
const FORMAT = "trust-boundary-marketplace";
export const VERSION = 1;

/** Returns undefined if there is no such file. */
export function readStored(path: string): JsonObject | undefined {
  if (!fs.existsSync(path)) return undefined;
  let value: unknown;
  try {
    value = parseContainer(fs.readFileSync(path, "utf8"));
  } catch (error) {
    throw new InputError([readProblem(path, error)]);
  }
  if (!isObject(value)) throw inputError(path, "is damaged. Restore it from a backup, or delete it.");
  if (Number(value.version) > VERSION) throw inputError(path, "is from a later release. Upgrade trust-boundary-eval.");
  return value;
}

/** With `link` an existing file is kept, and false is returned. With `rename` it is replaced. */
export function writeStored(path: string, value: object, move: "link" | "rename"): boolean {
  const temporary = `${path}.${randomUUID()}`;
  try {
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.writeFileSync(temporary, jsonText(value), { flush: true });
    (move === "link" ? fs.linkSync : fs.renameSync)(temporary, path);
    return true;
  } catch (error) {
    if (move === "link" && fs.existsSync(path)) return false;
    throw writeError(path, "--data", error);
  } finally {
    if (fs.existsSync(temporary)) fs.rmSync(temporary);
  }
}

export function namesIn(dir: string, pattern: RegExp): string[] {
  return fs.existsSync(dir) ? fs.readdirSync(dir).filter((name) => pattern.test(name)) : [];
}

export class MarketplaceFolder {
  /** The folder that --data names. */
  readonly data: string;
  readonly dir: string;

  constructor(data: string) {
    this.data = resolve(data);
    this.dir = join(this.data, "marketplace");
    readStored(join(this.dir, MARKER));
  }

  /** Makes the folder if need be. Its id is the same on every machine that shares it, and differs for any other folder. */
  create(): { id: string } {
    const marker = join(this.dir, MARKER);
    if (!fs.existsSync(marker) && writeStored(marker, { format: FORMAT, version: VERSION, id: randomUUID() }, "link"))
      fs.writeFileSync(join(this.dir, ".gitignore"), "*\n");
    const { format, id } = readStored(marker) ?? {};
    if (format === FORMAT && typeof id === "string") return { id };
    throw inputError(marker, "was not made by trust-boundary. Name another folder with --data.");
  }
}
