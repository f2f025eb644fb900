import { diffRuns } from "@trust-boundary/evidence";
import { printDiff } from "@trust-boundary/report";
import { Command } from "commander";
import { EXIT } from "../core/exit-codes.ts";
import { printJson } from "../core/print-json.ts";

async function action(older: string, newer: string, { json }: { json: boolean }): Promise<void> {
  const { comparison, before, after } = await diffRuns(older, newer, process.cwd());
  printDiff(
    comparison,
    (id) => [before.get(id)?.verdict, after.get(id)?.verdict],
    json ? process.stderr : process.stdout,
  );
  if (json) printJson(comparison, 2);
  // Deleting a fixture or weakening the policy must not be a way to get past the gate.
  const { regressed, vanished, weakened = [] } = comparison;
  process.exitCode = regressed.length + vanished.length + weakened.length > 0 ? EXIT.fail : EXIT.pass;
}

export function diffCommand(): Command {
  return new Command("diff")
    .description("show new failures, fixes and vanished cases between two run folders")
    .argument("<old>", "the earlier run folder")
    .argument("<new>", "the later one")
    .option("--json", "print JSON on stdout, and the rest on stderr", false)
    .action(action);
}
