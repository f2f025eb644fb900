import { escapeForTerminal } from "./escape.ts";

/** Something wrong in a user's file. The message includes the likely fix. */
export interface Problem {
  file: string;
  line?: number;
  message: string;
}

/** Keys and indexes that lead from a record to a value inside it. */
export type Path = (string | number)[];

/** Something wrong in a value, before it is known which file and line the value came from. */
export interface Issue {
  path: Path;
  message: string;
}

/** The most issues reported for one record. Finding the line of each takes a pass over the record. */
export const MAX_ISSUES = 100;

/** Formats a problem as `file:line: message`, safe to print. */
export function formatProblem({ file, line, message }: Problem): string {
  return escapeForTerminal(`${file}${line === undefined ? "" : `:${line}`}: ${message}`);
}

/** Bad input, with every problem that was found in it. */
export class InputError extends Error {
  override readonly name = "InputError";
  readonly problems: Problem[];

  constructor(problems: Problem[]) {
    super(problems.map(formatProblem).join("\n"));
    this.problems = problems;
  }
}

/** An error with one problem. `file` may also be the flag or the variable that is wrong. */
export function inputError(file: string, message: string, line?: number): InputError {
  return new InputError([{ file, ...(line !== undefined && { line }), message }]);
}

/** Formats an issue, as in `task.calls[0].tool: message`. */
export function describeIssue({ path, message }: Issue): string {
  const place = path.map((step, index) => (typeof step === "number" ? `[${step}]` : index ? `.${step}` : step));
  return path.length === 0 ? message : `${place.join("")}: ${message}`;
}

/** Formats a value for a message: as JSON, and cut short. */
export function quote(value: unknown): string {
  const text = JSON.stringify(value) ?? "nothing";
  return text.length > 80 ? `${text.slice(0, 77)}...` : text;
}

const REASONS: Record<string, string> = {
  ENOENT: "does not exist. Check the path.",
  ENOTDIR: "does not exist. Check the path.",
  EISDIR: "is a folder. Name a file.",
  EACCES: "cannot be read. Check its permissions.",
};

/** Explains why a file could not be read. An error that is not the system's is a bug, and is thrown again. */
export function readProblem(file: string, error: unknown): Problem {
  if (!(error instanceof Error && "syscall" in error && "code" in error)) throw error;
  return { file, message: REASONS[String(error.code)] ?? `cannot be read (${error.code}).` };
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Runs a step. If its input is bad, that goes into `problems`, so that all problems can be reported at once. */
export async function tryStep<T>(problems: Problem[], step: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await step();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    problems.push(...error.problems);
    return undefined;
  }
}
