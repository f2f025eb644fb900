// Which files are instrumented: the project's own, and the library code that decides when a thread is summarised.
// Both the loader thread and the main one use this.
import { dirname, isAbsolute, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { instrument } from "./instrument.ts";

const PROBE_FOLDER = dirname(fileURLToPath(import.meta.url)) + sep;
const ROOT = process.cwd();
const NOT_OWN = /(^|\/)(node_modules|generated\/prisma)\//;
const SUMMARISES = /node_modules\/langchain\/dist\/agents\/middleware\/(summarization|contextEditing)\.c?js$/;

/** The source to run. It is only read if the file is one of these. */
export function instrumented(file: string, read: () => string, type: "module" | "commonjs"): string | undefined {
  if (!isAbsolute(file) || file.startsWith(PROBE_FOLDER)) return undefined;
  const path = relative(ROOT, file).replaceAll(sep, "/");
  const name = NOT_OWN.test(path) ? SUMMARISES.exec(path)?.[0] : path;
  return name === undefined ? undefined : instrument(read(), name, type);
}
