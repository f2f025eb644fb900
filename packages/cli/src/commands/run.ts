import { Terminal } from "@trust-boundary/report";
import type { RunOptions } from "@trust-boundary/runner";
import { Command } from "commander";
import { count, withRunFlags } from "../flags.ts";
import { performRun } from "../perform.ts";
import { addToStepSummary } from "../step-summary.ts";
import { DEFAULTS, OUT, surroundings } from "../surroundings.ts";

type Flags = Omit<RunOptions, "fixtures" | "cwd" | "probe" | "reporters"> & { json: boolean };

async function act(fixtures: string[], flags: Flags): Promise<void> {
  const terminal = new Terminal(flags.json ? process.stderr : process.stdout, process.stderr);
  const run = await performRun({ ...flags, ...surroundings(), fixtures }, terminal);
  terminal.end(run, flags.out);
  if (flags.json) process.stdout.write(`${JSON.stringify(run.summary, null, 2)}\n`);
  addToStepSummary(flags.out);
  process.exitCode = run.exitCode;
}

export function runCommand(): Command {
  return withRunFlags(new Command("run"), OUT.run)
    .description("run fixtures through the graph, and write a run folder")
    .argument("[fixtures...]", "files or globs (default: the config's fixtures)")
    .option("--trials <n>", "how many times to run each fixture", count, DEFAULTS.trials)
    .option("--filter <glob>", "run only the fixtures whose id matches")
    .option("--config-repo <url>", "a git repository to take the config and its fixtures from")
    .option("--config-revision <sha>", "the full id of the commit to take them from")
    .action(act);
}
