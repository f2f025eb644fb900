import { createReadStream } from "node:fs";
import { relative, sep } from "node:path";
import { buffer } from "node:stream/consumers";
import {
  decodeText,
  describeIssue,
  InputError,
  type Issue,
  inputError,
  type Path,
  type Problem,
  readProblem,
} from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";

/** A value read from a user's file, which still knows where its parts were written. */
export interface ParsedValue {
  value: unknown;
  /** The line of the key or item at `path`, or of the nearest one above it that exists. */
  lineOf(path: Path): number;
}

/** What a file holds. A part that could not be parsed gives problems and no value. */
export interface ParsedFile {
  values: ParsedValue[];
  problems: Problem[];
}

// The checks that go beyond a schema also run on values that failed it, so that every problem is reported at
// once. These three let them walk a value of any shape.

export function field(value: unknown, key: string): unknown {
  return isObject(value) ? value[key] : undefined;
}

export function items(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function members(value: unknown): [string | number, unknown][] {
  return isObject(value) ? Object.entries(value) : [...items(value).entries()];
}

/** Every value inside `value`, and itself, with its path. */
export function descendants(value: unknown, path: Path = []): [Path, unknown][] {
  return [[path, value], ...members(value).flatMap(([key, inner]) => descendants(inner, [...path, key]))];
}

/** The result has forward slashes on every system, since these names end up in evidence. */
export function relativeName(from: string, path: string): string {
  return relative(from, path).split(sep).join("/");
}

export function issuesToProblems(issues: Issue[], parsed: ParsedValue, file: string): Problem[] {
  return issues.map((issue) => ({ file, line: parsed.lineOf(issue.path), message: describeIssue(issue) }));
}

export function byLine(problems: Problem[]): Problem[] {
  return problems.toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0));
}

const MAX_TEXT_BYTES = 32 * 2 ** 20;

export async function readText(path: string, file: string): Promise<string> {
  const bytes = await buffer(createReadStream(path, { end: MAX_TEXT_BYTES })).catch((error: unknown) => {
    throw new InputError([readProblem(file, error)]);
  });
  if (bytes.length > MAX_TEXT_BYTES)
    throw inputError(file, "is over 32 MiB. Split it, or write the fixtures as JSONL.");
  return decodeText(bytes, file);
}
