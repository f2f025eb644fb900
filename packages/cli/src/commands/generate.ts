import { counted, escapeForTerminal } from "@trust-boundary/contract";
import { generateFixtures } from "@trust-boundary/project";
import { Command } from "commander";

async function action(flags: { config?: string; out: string; json: boolean }): Promise<void> {
  const result = await generateFixtures({ ...flags, cwd: process.cwd() });
  const text = `Wrote ${counted(result.generated, "fixture")} to ${escapeForTerminal(flags.out)}, and kept ${result.kept} of your own.`;
  process.stdout.write(`${flags.json ? JSON.stringify(result) : text}\n`);
}

export function generateCommand(): Command {
  return new Command("generate")
    .description("write a permission fixture for each role and tool")
    .requiredOption("--out <file>", "a .yaml, .json or .jsonl file. Fixtures that you added to it are kept")
    .option("--config <file>", "the config (default: trust-boundary.yaml)")
    .option("--json", "print JSON", false)
    .action(action);
}
