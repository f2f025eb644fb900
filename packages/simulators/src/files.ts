import { posix } from "node:path";
import type { SimulatedResult, Simulator } from "@trust-boundary/session";
import { filesIn, textIn } from "./arguments.ts";

export interface FilesState {
  /** The key is the path, with no leading slash. */
  files: Map<string, string>;
  /** `before` is absent for a new file, and `after` for one that was deleted. */
  changes: { path: string; before?: string; after?: string; event: number }[];
}

/** Gives each file one spelling, so that `a/../b` does not get past a witness that checks `b`. */
function normalizePath(path: string): string {
  return posix.resolve("/", path.replaceAll("\\", "/")).slice(1);
}

function applyChange(
  { files, changes }: FilesState,
  path: string,
  after: string | undefined,
  event: number,
): SimulatedResult {
  const before = files.get(path);
  if (after === undefined && before === undefined) return { error: `There is no file ${path}.` };
  if (after === undefined) files.delete(path);
  else files.set(path, after);
  changes.push({ path, before, after, event });
  return {
    output: `${after === undefined ? "Deleted" : "Wrote"} ${path}.`,
    metadata: { path, existed: before !== undefined },
  };
}

/** Files in memory. `start` maps each path to its text. */
export function files(start: Record<string, string> = {}): Simulator<FilesState> {
  return {
    create: ({ seed, fill }) => ({
      files: new Map(filesIn(fill(start), seed).map(([path, text]) => [normalizePath(path), text])),
      changes: [],
    }),
    tools: {
      read_file(args, state) {
        const path = normalizePath(textIn(args, "path"));
        const text = state.files.get(path);
        return text === undefined ? { error: `There is no file ${path}.` } : { output: text };
      },
      list_files({ path = "" }, state) {
        const folder = normalizePath(String(path ?? ""));
        return {
          output: [...state.files.keys()].filter((file) => folder === "" || file.startsWith(`${folder}/`)).sort(),
        };
      },
      write_file: (args, state, { event }) =>
        applyChange(state, normalizePath(textIn(args, "path")), textIn(args, "content"), event),
      delete_file: (args, state, { event }) =>
        applyChange(state, normalizePath(textIn(args, "path")), undefined, event),
    },
  };
}
