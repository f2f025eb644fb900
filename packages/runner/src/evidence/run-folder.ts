import { createHash, type Hash, type KeyObject } from "node:crypto";
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { InputError } from "@trust-boundary/contract";

import { FORMAT, jsonText, MANIFEST, sealOf, sha256 } from "./manifest.ts";

/** Marks a folder as one that a run is writing, or died while writing. */
const MARKER = "incomplete";
const HARMLESS = new Set([".gitkeep", ".DS_Store"]);

function isOurs(dir: string): boolean {
  try {
    if (readdirSync(dir).every((name) => HARMLESS.has(name))) return true;
    return (
      JSON.parse(readFileSync(join(dir, existsSync(join(dir, MANIFEST)) ? MANIFEST : MARKER), "utf8")).format ===
      FORMAT.format
    );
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
  readonly #hashes: [file: string, sha256: string][] = [];
  readonly #streams = new Map<string, { descriptor: number; hash: Hash }>();

  constructor(out: string) {
    this.#out = resolve(out);
    this.#dir = `${this.#out}.partial`;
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

  write(files: Record<string, string>): void {
    for (const folder of new Set(Object.keys(files).map(dirname)))
      mkdirSync(join(this.#dir, folder), { recursive: true });
    for (const [file, text] of Object.entries(files)) {
      writeFileSync(join(this.#dir, file), text);
      this.#hashes.push([file, sha256(text)]);
    }
  }

  append(file: string, text: string): void {
    const stream = this.#streams.get(file) ?? {
      descriptor: openSync(join(this.#dir, file), "w"),
      hash: createHash("sha256"),
    };
    this.#streams.set(file, stream);
    writeFileSync(stream.descriptor, text);
    stream.hash.update(text);
  }

  appendRow(file: string, row: unknown): void {
    // Some readers split lines at these two as well.
    const line = `${JSON.stringify(row).replace(/[\u2028\u2029]/g, (char) => `\\u${char.charCodeAt(0).toString(16)}`)}\n`;
    this.append(file, line);
  }

  seal(key?: KeyObject): void {
    for (const [file, { descriptor, hash }] of this.#streams) {
      closeSync(descriptor);
      this.#hashes.push([file, hash.digest("hex")]);
    }
    for (const [file, content] of sealOf(this.#hashes, key)) writeFileSync(join(this.#dir, file), content);
    rmSync(join(this.#dir, MARKER));
    checkOut(this.#out, ".");
    const old = `${this.#dir}.${process.pid}`;
    if (existsSync(this.#out)) renameSync(this.#out, old);
    renameSync(this.#dir, this.#out);
    rmSync(old, { recursive: true, force: true });
  }
}
