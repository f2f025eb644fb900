import { escapeForTerminal } from "@trust-boundary/contract";
import { rewriteReports } from "@trust-boundary/evidence";
import { reporters } from "@trust-boundary/report";
import { Command } from "commander";

async function action(folder: string, flags: { out?: string; sign?: string }): Promise<void> {
  const all = reporters();
  await rewriteReports(folder, { ...flags, cwd: process.cwd(), reporters: all });
  process.stdout.write(
    `Wrote ${all.map(({ file }) => file).join(", ")} to ${escapeForTerminal(flags.out ?? folder)}\n`,
  );
}

export function reportCommand(): Command {
  return new Command("report")
    .description("write a run folder's reports again")
    .argument("<run>", "a run folder")
    .option("--out <dir>", "write them there, and leave the run folder as it is")
    .option("--sign <key>", "sign the manifest again, with the Ed25519 private key in this PEM file")
    .action(action);
}
