import { createHash, type Hash, type KeyObject } from "node:crypto";
import { closeSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { sealOf, sha256 } from "./manifest.ts";

/** Writes files into a folder, and at the end the manifest of them. */
export class FolderWriter {
  readonly #dir: string;
  readonly #hashes: [file: string, sha256: string][] = [];
  readonly #streams = new Map<string, { descriptor: number; hash: Hash }>();

  constructor(dir: string) {
    this.#dir = dir;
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
  }
}
