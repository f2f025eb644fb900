import { stat } from "node:fs/promises";
import { relative, resolve, sep } from "node:path";
import { InputError, type Problem, readRecords, unreadable } from "@trust-boundary/contract";
import glob from "fast-glob";
import { readLangfuse } from "./langfuse.ts";
import { readOtlp } from "./otlp.ts";
import { Malformed, type Recording, type Sighting } from "./span.ts";

/** Enough to show the kind of slip. A file of the wrong sort has one on every line. */
const MAX_PROBLEMS_A_FILE = 5;

export function sightingsIn(record: unknown): Sighting[] {
  const sightings = readOtlp(record) ?? readLangfuse(record);
  if (sightings) return sightings;
  throw new Malformed('is not a trace. Give OTLP/JSON, which has "resourceSpans", or a Langfuse export.');
}

async function expand(pattern: string, cwd: string): Promise<string[]> {
  const literal = resolve(cwd, pattern);
  const stats = await stat(literal).catch(() => undefined);
  if (stats && !stats.isDirectory()) return [literal];
  const source = stats ? "**/*.{json,jsonl,ndjson}" : pattern.replaceAll(sep, "/");
  const found = pattern === "" ? [] : await glob(source, { cwd: stats ? literal : cwd, absolute: true });
  return found.sort().map((path) => resolve(path));
}

async function readFile(path: string, file: string, recordings: Map<string, Recording>): Promise<Problem[]> {
  const problems: Problem[] = [];
  let isEmpty = true;
  for await (const entries of readRecords(path, file)) {
    for (const entry of entries) {
      const { line } = entry;
      try {
        if (!entry.ok) throw new Malformed(entry.message);
        for (const { traceId: id, span } of [entry.value].flat().flatMap(sightingsIn)) {
          const recording = recordings.get(id) ?? { id, spans: [], file, line };
          recordings.set(id, recording);
          if (span) recording.spans.push(span);
          isEmpty = false;
        }
      } catch (error) {
        if (!(error instanceof Malformed)) throw error;
        if (problems.push({ file, line, message: error.message }) === MAX_PROBLEMS_A_FILE) return problems;
      }
    }
  }
  return isEmpty && problems.length === 0
    ? [{ file, message: "holds no traces. Export it again, or leave it out." }]
    : problems;
}

/** Gathers each trace from wherever its spans lie. One record that cannot be read stops it all, since it may hold any call. */
export async function readRecordings(patterns: string[], cwd: string): Promise<Recording[]> {
  const recordings = new Map<string, Recording>();
  const problems: Problem[] = [];
  const read = new Set<string>();
  for (const pattern of patterns) {
    try {
      const paths = await expand(pattern, cwd);
      if (paths.length === 0) problems.push({ file: pattern, message: "matches no trace file. Check the path." });
      for (const path of paths.filter((one) => !read.has(one))) {
        read.add(path);
        problems.push(...(await readFile(path, relative(cwd, path), recordings)));
      }
    } catch (error) {
      problems.push(...(error instanceof InputError ? error.problems : [unreadable(pattern, error)]));
    }
  }
  if (problems.length > 0) throw new InputError(problems);
  return [...recordings.values()];
}
