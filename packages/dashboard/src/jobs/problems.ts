import { escapeForTerminal, formatProblem, InputError } from "@trust-boundary/contract";

/** An error as lines for the page. Bad input keeps its file and line. */
export function problemsOf(error: unknown): string[] {
  if (error instanceof InputError) return error.problems.map(formatProblem);
  return [escapeForTerminal(error instanceof Error ? error.message : String(error))];
}
