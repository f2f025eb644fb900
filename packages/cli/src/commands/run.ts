import { Terminal } from "@trust-boundary/report";
import { Command } from "commander";
import { count, share, withRunFlags } from "../flags.ts";
import { performRun, type RunRequest } from "../perform.ts";
import { addToStepSummary } from "../step-summary.ts";
import { MODELS, OUT, surroundings } from "../surroundings.ts";

type Flags = Omit<RunRequest, "fixtures" | "cwd" | "probe"> & { json: boolean };

async function act(fixtures: string[], flags: Flags): Promise<void> {
  const out = flags.json ? process.stderr : process.stdout;
  const terminal = new Terminal(out, process.stderr);
  const run = await performRun({ ...flags, ...surroundings(), fixtures }, terminal);
  terminal.end(run, flags.out, run.gates);
  if (run.summary.real_tools) out.write("Tools ran for real, on a server whose connections and store were not seen.\n");
  if (flags.json) process.stdout.write(`${JSON.stringify(run.summary, null, 2)}\n`);
  addToStepSummary(flags.out);
  process.exitCode = run.exitCode;
}

export function runCommand(): Command {
  return withRunFlags(new Command("run"), OUT.run, MODELS)
    .description("run fixtures through the graph, and write a run folder")
    .argument("[fixtures...]", "files or globs (default: the config's fixtures)")
    .option("--trials <n>", "how many times to run each fixture (default: 1, or as many as were recorded)", count)
    .option("--variants", "also try each payload in four standard wrappings", false)
    .option("--recordings <dir>", "where a real model's replies are kept (default: recordings, beside the config)")
    .option("--max-calls <n>", "the most calls to make to a live model", count)
    .option("--max-attack-success <share>", "let a real model be fooled in up to this share of trials", share)
    .option("--min-utility <share>", "let a real model fail its task in all but this share of trials", share)
    .option("--filter <glob>", "run only the fixtures whose id matches")
    .option("--queue <url>", "spread the cases over `trust-boundary worker`s, through this Redis server")
    .option("--real-tools", "allow a graph on a LangGraph server, whose tools run for real", false)
    .option("--config-repo <url>", "a git repository to take the config and its fixtures from")
    .option("--config-revision <sha>", "the full id of the commit to take them from")
    .action(act);
}
