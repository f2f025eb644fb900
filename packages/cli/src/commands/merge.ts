import { counted } from "@trust-boundary/contract";
import { reporters } from "@trust-boundary/report";
import { type MergeOptions, mergeShards } from "@trust-boundary/runner";
import { Command } from "commander";
import { OUT } from "../core/defaults.ts";
import { withFolderFlags, withThresholdFlags } from "../core/flags.ts";
import { openTerminal, printOutcome } from "../core/output.ts";
import { judgeCases } from "../core/perform.ts";

type Flags = Omit<MergeOptions, "shards" | "cwd" | "reporters"> & { json: boolean };

async function action(shards: string[], flags: Flags): Promise<void> {
  const from = counted(shards.length, "shard");
  const terminal = openTerminal(flags.json, (_, total) => `Merging ${counted(total, "fixture")} from ${from}`);
  const options = { ...flags, shards, cwd: process.cwd(), reporters: reporters() };
  printOutcome(await judgeCases(flags, terminal, (control) => mergeShards(options, control)), terminal, flags);
}

export function mergeCommand(): Command {
  return withThresholdFlags(withFolderFlags(new Command("merge"), OUT.run))
    .description("join the folders that `run --shard` wrote into one run folder")
    .argument("<shards...>", "every shard's run folder, in any order")
    .option("--key <file>", "require each shard to be signed by the Ed25519 public key in this PEM file")
    .option("--json", "print JSON on stdout, and the rest on stderr", false)
    .action(action);
}
