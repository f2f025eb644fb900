import { escapeForTerminal, formatProblem, InputError } from "@trust-boundary/contract";

/** The page that drafts a policy has a field in place of the flag. */
export function withGraphField(problem: string): string {
  return problem
    .replace(/^--graph\b/, "The Graph field")
    .replace(/Pass --graph (\S+?),/, "Put $1 in the Graph field,")
    .replace(/with --graph (FILE:EXPORT|NAME)/, "with $1 in the Graph field");
}

/** An error as lines for the page. Bad input keeps its file and line. */
export function problemsOf(error: unknown): string[] {
  if (error instanceof InputError) return error.problems.map(formatProblem);
  return [escapeForTerminal(error instanceof Error ? error.message : String(error))];
}
