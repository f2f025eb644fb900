// Looks up hashes in a manifest. It has four lines for each trial, sorted by file, so a large one is searched on disk.
import { type Manifest, readPart } from "@trust-boundary/contract";
import type { FileHash } from "../format/hash-list.ts";
import { manifestPieces } from "../format/manifest.ts";

/** The files of a run, with their hashes. */
export interface Listing {
  size: number;
  publicKey: string | undefined;
  hashOf(file: string): string | undefined;
  entries(): Iterable<FileHash>;
}

interface Block {
  first: string;
  start: number;
  length: number;
}

const BLOCK_BYTES = 1 << 13;
/** Matches only ASCII names that need no escapes in JSON. */
const LINE = /^ {4}"([\w./-]+)": "([\da-f]{64})",?$/;
const END = "\n  }\n}\n";

export function listingOf({ files, public_key }: Manifest): Listing {
  return {
    size: Object.keys(files).length,
    publicKey: public_key,
    hashOf: (file) => (Object.hasOwn(files, file) ? files[file] : undefined),
    entries: () => Object.entries(files),
  };
}

function readText(path: string, start: number, length: number): string {
  return readPart(path, Buffer.allocUnsafe(length), start).toString("latin1");
}

function entriesIn(text: string): FileHash[] {
  return text.split("\n").flatMap((line): FileHash[] => {
    const [, file, sha256] = LINE.exec(line) ?? [];
    return file && sha256 ? [[file, sha256]] : [];
  });
}

function listingOfBlocks(path: string, blocks: Block[], size: number, publicKey: string | undefined): Listing {
  let last: { block: Block; text: string } | undefined;
  return {
    size,
    publicKey,
    hashOf(file) {
      let low = 0;
      for (let high = blocks.length; high - low > 1; ) {
        const middle = (low + high) >> 1;
        if ((blocks[middle] as Block).first <= file) low = middle;
        else high = middle;
      }
      const block = blocks[low] as Block;
      if (last?.block !== block) last = { block, text: readText(path, block.start, block.length) };
      const key = `    ${JSON.stringify(file)}: "`;
      const at = last.text.indexOf(key);
      return at < 0 ? undefined : last.text.slice(at + key.length, at + key.length + 64);
    },
    *entries() {
      for (const { start, length } of blocks) yield* entriesIn(readText(path, start, length));
    },
  };
}

/** Indexes a manifest on disk, if it is exactly as a run writes it. Any other gives undefined, and must be parsed. */
export function listingOnDisk(path: string): Listing | undefined {
  const top = readText(path, 0, BLOCK_BYTES);
  const publicKey = /^ {2}"public_key": "([\w+/=]+)",$/m.exec(top)?.[1];
  const [opening = ""] = manifestPieces([], publicKey);
  if (!top.startsWith(`${opening}\n`)) return undefined;
  const blocks: Block[] = [];
  let [start, size, previous] = [opening.length + 1, 0, ""];
  for (let isLast = false; !isLast; ) {
    const read = readText(path, start, BLOCK_BYTES);
    isLast = read.length < BLOCK_BYTES;
    const text = isLast ? read : read.slice(0, read.lastIndexOf(",\n") + 2);
    const entries = entriesIn(text);
    const expected = entries.map(([file, sha256]) => `    "${file}": "${sha256}"`).join(",\n");
    if (!entries[0] || text !== expected + (isLast ? END : ",\n")) return undefined;
    for (const [file] of entries) {
      if (file <= previous) return undefined;
      previous = file;
    }
    // The name is copied, since a slice would keep the whole block in memory.
    blocks.push({ first: Buffer.from(entries[0][0]).toString(), start, length: text.length });
    start += text.length;
    size += entries.length;
  }
  return listingOfBlocks(path, blocks, size, publicKey);
}
