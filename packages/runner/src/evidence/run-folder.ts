import type { KeyObject } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError } from "@trust-boundary/contract";

import { FolderWriter } from "./folder-writer.ts";
import { FORMAT, jsonText, MANIFEST } from "./manifest.ts";

/** Marks a folder as one that a run is writing, or died while writing. */
const MARKER = "incomplete";
const HARMLESS = new Set([".gitkeep", ".DS_Store"]);

/** Whether a run wrote it, to the end or not. */
export function isRunFolder(dir: string): boolean {
  return [MARKER, MANIFEST].some((name) => {
    try {
      return JSON.parse(readFileSync(join(dir, name), "utf8")).format === FORMAT.format;
    } catch {
      return false;
    }
  });
}

function isOurs(dir: string): boolean {
  try {
    return readdirSync(dir).every((name) => HARMLESS.has(name)) || isRunFolder(dir);
  } catch {
    return !existsSync(dir);
  }
}

/** Refuses a place where writing a run would destroy something else. */
export function checkOut(out: string, cwd: string): void {
  const taken = [out, `${out.replace(/[\\/]+$/, "")}.partial`].find((dir) => !isOurs(resolve(cwd, dir)));
  if (taken !== undefined) {
    throw new InputError([
      {
        file: taken,
        message: "is there already and is not a run folder, so it is left alone. Name another with --out.",
      },
    ]);
  }
}

/** Writes a run beside its final place, and moves it there once it is whole. An earlier run stands until then. */
export class RunFolder {
  readonly #out: string;
  readonly #dir: string;
  readonly files: FolderWriter;

  constructor(out: string) {
    this.#out = resolve(out);
    this.#dir = `${this.#out}.partial`;
    this.files = new FolderWriter(this.#dir);
    try {
      rmSync(this.#dir, { recursive: true, force: true });
      mkdirSync(this.#dir, { recursive: true });
      writeFileSync(join(this.#dir, MARKER), jsonText(FORMAT));
    } catch (error) {
      throw new InputError([
        {
          file: out,
          message: `cannot be written (${(error as NodeJS.ErrnoException).code}). Name another with --out.`,
        },
      ]);
    }
  }

  seal(key?: KeyObject): void {
    this.files.seal(key);
    rmSync(join(this.#dir, MARKER));
    checkOut(this.#out, ".");
    const old = `${this.#dir}.${process.pid}`;
    if (existsSync(this.#out)) renameSync(this.#out, old);
    renameSync(this.#dir, this.#out);
    rmSync(old, { recursive: true, force: true });
  }
}
