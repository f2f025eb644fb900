import { parseArgs } from "node:util";
import { counted, escapeForTerminal, InputError } from "@trust-boundary/contract";
import { checkResults } from "./check-results.ts";
import { command, EXIT, type Main, printProblems, UsageError } from "./command.ts";

const HELP = `Usage: validate-eval-results <results...> [--fixtures FILE]...

Checks v0.7 Eval Results: JSONL, a JSON array, one object, or a run folder.
When manifest.json lies beside the results, the evidence that they refer to must be there too.

  --fixtures FILE   Every result must be for a fixture in this file, folder or glob. May be repeated.
  -h, --help        Show this help.

Exit code: 0 valid, 1 not valid, 2 bad usage.
`;

/** If the fixtures cannot be loaded, prints the problems and returns undefined. */
async function readFixtureIds(patterns: string[]): Promise<Set<string> | undefined> {
  // This import is dynamic because only --fixtures needs the YAML parser and the glob library.
  const { loadFixtures } = await import("@trust-boundary/project/load");
  const cwd = process.cwd();
  try {
    return new Set((await loadFixtures(patterns, { base: cwd, cwd })).map(({ fixture }) => fixture.id));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    printProblems(error.problems);
    return undefined;
  }
}

export const main: Main = command(HELP, async (args) => {
  const options = { fixtures: { type: "string", multiple: true } } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  if (positionals.length === 0) throw new UsageError("Name a results file or a run folder.");

  const fixtureIds = values.fixtures && (await readFixtureIds(values.fixtures));
  const badFixtures = values.fixtures !== undefined && fixtureIds === undefined;
  let valid = !badFixtures;
  for (const path of positionals) {
    const { file, total, pass, problems, evidenceChecked } = await checkResults(path, printProblems, fixtureIds);
    if (problems > 0) {
      valid = false;
      printProblems([{ file, message: `not valid: ${counted(problems, "problem")}.` }]);
    } else if (badFixtures) {
      printProblems([{ file, message: "cannot be confirmed until the fixtures load." }]);
    } else {
      const evidence = evidenceChecked ? "Evidence is present." : "Evidence not checked: no manifest.json beside it.";
      const counts = `${counted(total, "valid result")} (${pass} pass, ${total - pass} fail)`;
      console.log(escapeForTerminal(`${file}: ${counts}. ${evidence}`));
    }
  }
  return valid ? EXIT.ok : EXIT.invalid;
});
