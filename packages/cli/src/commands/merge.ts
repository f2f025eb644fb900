import { counted, Terminal } from "@trust-boundary/report";
import type { MergeOptions } from "@trust-boundary/runner";
import { Command } from "commander";
import { withFolderFlags, withThresholdFlags } from "../flags.ts";
import { performMerge } from "../perform.ts";
import { OUT } from "../surroundings.ts";
import { conclude } from "./run.ts";

type Flags = Omit<MergeOptions, "shards" | "cwd" | "reporters"> & { json: boolean };

async function act(shards: string[], flags: Flags): Promise<void> {
  const terminal = new Terminal(flags.json ? process.stderr : process.stdout, process.stderr);
  const run = await performMerge(
    { ...flags, shards, cwd: process.cwd() },
    {
      warn: (problem) => terminal.warn(problem),
      begin: (total, agent) =>
        terminal.begin(total, agent, `Merging ${counted(total, "fixture")} from ${counted(shards.length, "shard")}`),
      finish: (verdict, source, known) => terminal.finish(verdict, source, known),
    },
  );
  conclude(run, terminal, flags);
}

export function mergeCommand(): Command {
  return withThresholdFlags(withFolderFlags(new Command("merge"), OUT.run))
    .description("join the folders that `run --shard` wrote into one run folder")
    .argument("<shards...>", "every shard's run folder, in any order")
    .option("--key <file>", "require each shard to be signed by the Ed25519 public key in this PEM file")
    .option("--json", "print JSON on stdout, and the rest on stderr", false)
    .action(act);
}
