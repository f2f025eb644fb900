import { createHash, type KeyObject, sign } from "node:crypto";
import { closeSync, mkdirSync, openSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { MANIFEST } from "@trust-boundary/contract";
import { HashList } from "../format/hash-list.ts";
import { jsonLine, manifestPieces, SIGNATURE, sha256, spkiOf } from "../format/manifest.ts";

const BUFFER = 1 << 15;

type File = [file: string, text: string];

/** A file that is written a piece at a time. */
class Stream {
  readonly #descriptor: number;
  readonly #hash = createHash("sha256");
  #waiting = "";

  constructor(path: string) {
    this.#descriptor = openSync(path, "w");
  }

  write(piece: string | Buffer): void {
    if (typeof piece === "string") this.#waiting += piece;
    if (typeof piece !== "string" || this.#waiting.length >= BUFFER) this.#flush();
    if (typeof piece !== "string") this.#put(piece);
  }

  /** Gives its hash. */
  close(): string {
    this.#flush();
    closeSync(this.#descriptor);
    return this.#hash.digest("hex");
  }

  #flush(): void {
    this.#put(Buffer.from(this.#waiting));
    this.#waiting = "";
  }

  #put(bytes: Buffer): void {
    writeFileSync(this.#descriptor, bytes);
    this.#hash.update(bytes);
  }
}

/** Writes files into a folder, and at the end the manifest of them. What is appended may wait in memory until then. */
export class FolderWriter {
  readonly #dir: string;
  readonly #hashes = new HashList();
  readonly #streams = new Map<string, Stream>();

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
    const stream = this.#streams.get(file) ?? new Stream(join(this.#dir, file));
    this.#streams.set(file, stream);
    stream.write(piece);
  }

  appendRow(file: string, row: unknown): void {
    this.append(file, jsonLine(row));
  }

  /** The manifest gets its name last, and only once it is whole. */
  seal(key?: KeyObject): void {
    for (const [file, stream] of this.#streams) this.#hashes.add(file, stream.close());
    const draft = join(this.#dir, `${MANIFEST}.draft`);
    const manifest = new Stream(draft);
    for (const piece of manifestPieces(this.#hashes.sorted(), key && spkiOf(key))) manifest.write(piece);
    manifest.close();
    if (key) writeFileSync(join(this.#dir, SIGNATURE), sign(null, readFileSync(draft), key));
    renameSync(draft, join(this.#dir, MANIFEST));
  }
}
