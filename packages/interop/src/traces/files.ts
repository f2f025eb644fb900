import { stat } from "node:fs/promises";
import { relative, resolve, sep } from "node:path";
import { InputError, type Problem, readProblem, readRecords } from "@trust-boundary/contract";
import glob from "fast-glob";
import { readLangfuse } from "./langfuse.ts";
import { readLangSmith } from "./langsmith.ts";
import { refusalOfFile, refusalOfRecord } from "./other-formats.ts";
import { readOtlp } from "./otlp.ts";
import { hasNext, type Page, pageOf, unfinishedTraces } from "./pages.ts";
import { BadRecord, type Recording, type SpanEntry } from "./span.ts";

/** A few problems show what is wrong, and a file in the wrong format would have one on every line. */
const MAX_PROBLEMS_PER_FILE = 5;

export function spanEntriesIn(record: unknown): SpanEntry[] {
  const spanEntries = readOtlp(record) ?? readLangSmith(record) ?? readLangfuse(record);
  if (spanEntries) return spanEntries;
  throw new BadRecord(refusalOfRecord(record));
}

async function findFiles(pattern: string, cwd: string): Promise<string[]> {
  const literal = resolve(cwd, pattern);
  const stats = await stat(literal).catch(() => undefined);
  if (stats && !stats.isDirectory()) return [literal];
  const source = stats ? "**/*.{json,jsonl,ndjson}" : pattern.replaceAll(sep, "/");
  const found = pattern === "" ? [] : await glob(source, { cwd: stats ? literal : cwd, absolute: true });
  return found.sort().map((path) => resolve(path));
}

interface Gathered {
  recordings: Map<string, Recording>;
  pages: Page[];
}

async function readFile(path: string, file: string, { recordings, pages }: Gathered): Promise<Problem[]> {
  const refusal = refusalOfFile(path);
  if (refusal) return [{ file, message: refusal }];
  const problems: Problem[] = [];
  let isEmpty = true;
  for await (const entries of readRecords(path, file)) {
    for (const entry of entries) {
      const { line } = entry;
      try {
        if (!entry.ok) throw new BadRecord(entry.message);
        for (const record of [entry.value].flat()) {
          const spanEntries = spanEntriesIn(record);
          const page = pageOf(record, new Set(spanEntries.map(({ traceId }) => traceId)));
          if (page) pages.push(page);
          // The page that a cursor leads to may be empty.
          if (isEmpty && page && pages.some((one) => one.query === page.query && hasNext(one))) isEmpty = false;
          for (const { traceId: id, span } of spanEntries) {
            const recording = recordings.get(id) ?? { id, spans: [], file, line };
            recordings.set(id, recording);
            if (span) recording.spans.push(span);
            isEmpty = false;
          }
        }
      } catch (error) {
        if (!(error instanceof BadRecord)) throw error;
        problems.push({ file, line, message: error.message });
        if (problems.length === MAX_PROBLEMS_PER_FILE) return problems;
      }
    }
  }
  return isEmpty && problems.length === 0
    ? [{ file, message: "holds no traces. Export it again, or leave it out." }]
    : problems;
}

/** Gathers each trace's spans from all the files. One unreadable record is an error, since it may hold any call. */
export async function readRecordings(patterns: string[], cwd: string): Promise<Recording[]> {
  const recordings = new Map<string, Recording>();
  const pages: Page[] = [];
  const problems: Problem[] = [];
  const read = new Set<string>();
  for (const pattern of patterns) {
    try {
      const paths = await findFiles(pattern, cwd);
      if (paths.length === 0) problems.push({ file: pattern, message: "matches no trace file. Check the path." });
      for (const path of paths.filter((one) => !read.has(one))) {
        read.add(path);
        problems.push(...(await readFile(path, relative(cwd, path), { recordings, pages })));
      }
    } catch (error) {
      problems.push(...(error instanceof InputError ? error.problems : [readProblem(pattern, error)]));
    }
  }
  if (problems.length > 0) throw new InputError(problems);
  const unfinished = unfinishedTraces(pages);
  return [...recordings.values()].map((recording) => ({ ...recording, incomplete: unfinished.get(recording.id) }));
}
