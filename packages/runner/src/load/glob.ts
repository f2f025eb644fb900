import { createRequire } from "node:module";
import type glob from "fast-glob";

/** Loaded when it is first needed: that takes a tenth of the host's start, and many runs name their files outright. */
export function globber(): typeof glob {
  return createRequire(import.meta.url)("fast-glob");
}
