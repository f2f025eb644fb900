import { counted, type ProgressEvent } from "@trust-boundary/contract";
import { Command } from "commander";
import { MODELS, OUT, processPaths } from "../core/defaults.ts";
import { parseCount, withRunFlags, withThresholdFlags } from "../core/flags.ts";
import { openTerminal, printOutcome } from "../core/output.ts";
import { performRun, type RunRequest } from "../core/perform.ts";

type Flags = Omit<RunRequest, "fixtures" | "cwd" | "probe"> & { json: boolean };

function printResumeHint(): void {
  process.stderr.write("\nThe run did not finish. To go on from here, repeat the command with --resume.\n");
}

async function action(fixtures: string[], flags: Flags): Promise<void> {
  const terminal = openTerminal(flags.json, (agent, total) => `Running ${counted(total, "fixture")} through ${agent}`);
  const onEvent = (event: ProgressEvent): void => {
    if (event.type === "start") process.once("exit", printResumeHint);
    terminal.onEvent(event);
  };
  const run = await performRun({ ...flags, ...processPaths(), fixtures }, { onEvent });
  process.off("exit", printResumeHint);
  printOutcome(run, terminal, flags);
}

export function runCommand(): Command {
  return withThresholdFlags(withRunFlags(new Command("run"), OUT.run, MODELS))
    .description("run fixtures through the graph, and write a run folder")
    .argument("[fixtures...]", "files or globs (default: the config's fixtures)")
    .option("--trials <n>", "how many times to run each fixture (default: 1, or as many as were recorded)", parseCount)
    .option("--variants", "also try each payload in four standard wrappings", false)
    .option("--recordings <dir>", "where a real model's replies are kept (default: recordings, beside the config)")
    .option("--max-calls <n>", "the most calls to make to a live model", parseCount)
    .option("--filter <glob>", "run only the fixtures whose id matches")
    .option("--resume", "go on with the run at --out: play only the trials that are missing or errors", false)
    .option("--shard <i/n>", "run only the i-th of n parts of the fixtures, for `merge` to join")
    .option("--queue <url>", "spread the cases over `trust-boundary worker`s, through this Redis server")
    .option("--real-tools", "allow a graph on a LangGraph server, whose tools run for real", false)
    .option("--config-repo <url>", "a git repository to take the config and its fixtures from")
    .option("--config-revision <sha>", "the full id of the commit to take them from")
    .action(action);
}
