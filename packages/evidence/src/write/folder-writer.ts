import { createHash, type KeyObject, sign } from "node:crypto";
import { closeSync, mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { MANIFEST } from "@trust-boundary/contract";
import { HashList } from "../format/hash-list.ts";
import { jsonLine, manifestPieces, publicKeyText, SIGNATURE, sha256 } from "../format/manifest.ts";
import { rename } from "./rename.ts";

const MAX_PENDING_LENGTH = 1 << 15;

type File = [file: string, text: string];

/** A file that is written a piece at a time. */
class HashedFile {
  readonly #descriptor: number;
  readonly #hash = createHash("sha256");
  #pending = "";

  constructor(path: string) {
    this.#descriptor = openSync(path, "w");
  }

  write(piece: string | Buffer): void {
    if (typeof piece === "string") this.#pending += piece;
    if (typeof piece !== "string" || this.#pending.length >= MAX_PENDING_LENGTH) this.#flush();
    if (typeof piece !== "string") this.#writeBytes(piece);
  }

  /** Closes the file and returns its hash. */
  close(): string {
    this.#flush();
    closeSync(this.#descriptor);
    return this.#hash.digest("hex");
  }

  #flush(): void {
    this.#writeBytes(Buffer.from(this.#pending));
    this.#pending = "";
  }

  #writeBytes(bytes: Buffer): void {
    writeFileSync(this.#descriptor, bytes);
    this.#hash.update(bytes);
  }
}

/** Writes files into a folder, and finally their manifest. Appended text may stay in memory until then. */
export class FolderWriter {
  readonly #dir: string;
  readonly #hashes = new HashList();
  readonly #streams = new Map<string, HashedFile>();

  constructor(dir: string) {
    this.#dir = dir;
  }

  write(files: File[]): void {
    for (const folder of new Set(files.map(([file]) => posix.dirname(file))))
      if (folder !== ".") mkdirSync(`${this.#dir}/${folder}`, { recursive: true });
    for (const [file, text] of files) {
      writeFileSync(`${this.#dir}/${file}`, text);
      this.#hashes.add(file, sha256(text));
    }
  }

  append(file: string, piece: string | Buffer): void {
    const stream = this.#streams.get(file) ?? new HashedFile(join(this.#dir, file));
    this.#streams.set(file, stream);
    stream.write(piece);
  }

  appendRow(file: string, row: unknown): void {
    this.append(file, jsonLine(row));
  }

  /** Writes the manifest under another name and then renames it, so that a partial one is never seen. */
  async seal(key?: KeyObject): Promise<void> {
    for (const [file, stream] of this.#streams) this.#hashes.add(file, stream.close());
    const draft = join(this.#dir, `${MANIFEST}.draft`);
    const manifest = new HashedFile(draft);
    for (const piece of manifestPieces(this.#hashes.sorted(), key && publicKeyText(key))) manifest.write(piece);
    manifest.close();
    if (key) writeFileSync(join(this.#dir, SIGNATURE), sign(null, readFileSync(draft), key));
    await rename(draft, join(this.#dir, MANIFEST));
  }
}
