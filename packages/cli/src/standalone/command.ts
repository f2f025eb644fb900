import { escapeForTerminal, formatProblem, InputError, type Problem } from "@trust-boundary/contract";

export const EXIT = { ok: 0, invalid: 1, usage: 2 } as const;

export class UsageError extends Error {}

/** Takes the arguments after the command's name, and gives the exit code. */
export type Main = (args: string[]) => Promise<number>;

export function printProblems(problems: Problem[]): void {
  if (problems.length > 0) process.stderr.write(`${problems.map(formatProblem).join("\n")}\n`);
}

export function onlyPath(positionals: string[]): string {
  const [path, extra] = positionals;
  if (path === undefined || extra !== undefined) throw new UsageError("Name one results file or run folder.");
  return path;
}

function isUsageError(error: unknown): error is Error {
  if (error instanceof UsageError) return true;
  return error instanceof Error && "code" in error && String(error.code).startsWith("ERR_PARSE_ARGS");
}

/** A reader such as `head` may close the pipe early, which must not change the exit code. */
function ignoreClosedPipe(error: NodeJS.ErrnoException): void {
  if (error.code !== "EPIPE") throw error;
}

/** Adds --help, and is the one place that turns exceptions into exit codes. `help` starts with the usage line. */
export function command(help: string, run: Main): Main {
  return async (args) => {
    for (const stream of [process.stdout, process.stderr]) stream.on("error", ignoreClosedPipe);
    if (args.includes("--help") || args.includes("-h")) {
      process.stdout.write(help);
      return EXIT.ok;
    }
    try {
      return await run(args);
    } catch (error) {
      if (error instanceof InputError) {
        printProblems(error.problems);
        return EXIT.invalid;
      }
      if (!isUsageError(error)) throw error;
      process.stderr.write(`${escapeForTerminal(error.message.replaceAll("\n", " "))}\n${help.split("\n", 1)[0]}\n`);
      return EXIT.usage;
    }
  };
}
