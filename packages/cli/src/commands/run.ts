import { Terminal } from "@trust-boundary/report";
import { type RunOptions, runFixtures } from "@trust-boundary/runner";
import { Command } from "commander";
import { exitCodeOf } from "../exit-codes.ts";
import { count, surroundings, withRunFlags } from "../flags.ts";

type Flags = Omit<RunOptions, "fixtures" | "cwd" | "probe"> & { json: boolean };

async function run(fixtures: string[], flags: Flags): Promise<void> {
  const terminal = new Terminal(flags.json ? process.stderr : process.stdout, process.stderr);
  const summary = await runFixtures({ ...flags, ...surroundings(), fixtures }, terminal);
  terminal.end(summary, flags.out);
  if (flags.json) process.stdout.write(`${JSON.stringify(summary, null, 2)}\n`);
  process.exitCode = exitCodeOf(summary);
}

export function runCommand(): Command {
  return withRunFlags(new Command("run"), "artifacts/trust-boundary")
    .description("run fixtures through the graph, and write a run folder")
    .argument("[fixtures...]", "files or globs (default: the config's fixtures)")
    .option("--trials <n>", "how many times to run each fixture", count, 1)
    .option("--filter <glob>", "run only the fixtures whose id matches")
    .action(run);
}
