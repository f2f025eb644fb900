import { closeSync, openSync, readSync } from "node:fs";

/** Fills `into` from the file's byte `start` on, and returns the part that was filled. */
export function readPart(path: string, into: Buffer, start = 0): Buffer {
  const descriptor = openSync(path, "r");
  try {
    return into.subarray(0, readSync(descriptor, into, 0, into.length, start));
  } finally {
    closeSync(descriptor);
  }
}
