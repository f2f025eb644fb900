// Finds import cycles among packages, folders and files. Type-only and dynamic imports count.
import { posix } from "node:path";
import { parseImports } from "./imports-of.js";

const WORKSPACE = /^@trust-boundary\/([^/]+)/;

/**
 * An import as edges between units of the same level: two packages, or two files and the two folders at which their
 * paths part. The files directly in a folder are one unit, and each subfolder with all that it holds is another.
 */
function edgesOf(file, specifier) {
  const workspace = WORKSPACE.exec(specifier)?.[1];
  if (workspace) return [[`packages/${file.split("/")[1]}`, `packages/${workspace}`]];
  if (!specifier.startsWith(".")) return [];
  const target = posix.join(posix.dirname(file), specifier);
  const [from, to] = [file, target].map((path) => posix.dirname(path).split("/"));
  let shared = 0;
  while (shared < from.length && from[shared] === to[shared]) shared++;
  const unit = (folders) => `${folders.slice(0, shared + 1).join("/")}/${folders.length === shared ? "*" : ""}`;
  return unit(from) === unit(to)
    ? [[file, target]]
    : [
        [file, target],
        [unit(from), unit(to)],
      ];
}

/** One line for each cycle that a depth-first walk meets. `sources` holds each file's path and text. */
export function cycleFaults(sources) {
  const graph = new Map();
  for (const [file, text] of sources) {
    for (const { specifier, line } of parseImports(file, text).imports) {
      for (const [from, to] of edgesOf(file, specifier))
        graph.set(from, (graph.get(from) ?? new Map()).set(to, `${file}:${line}`));
    }
  }
  const faults = [];
  const done = new Set();
  const visit = (path) => {
    const unit = path.at(-1);
    if (done.has(unit)) return;
    for (const [next, place] of graph.get(unit) ?? []) {
      if (path.includes(next))
        faults.push(`${place}: import cycle: ${[...path.slice(path.indexOf(next)), next].join(" -> ")}`);
      else visit([...path, next]);
    }
    done.add(unit);
  };
  for (const unit of graph.keys()) visit([unit]);
  return faults;
}
