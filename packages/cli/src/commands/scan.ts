import { escapeForTerminal, formatProblem } from "@trust-boundary/contract";
import { Progress, pluginWarnings, printScan } from "@trust-boundary/report";
import type { CommonOptions } from "@trust-boundary/runner";
import { Command } from "commander";
import { withRunFlags } from "../flags.ts";
import { performScan } from "../perform.ts";
import { addToStepSummary } from "../step-summary.ts";
import { OUT, surroundings } from "../surroundings.ts";

type Flags = Omit<CommonOptions, "cwd" | "probe" | "reporters"> & { json: boolean };

async function act(flags: Flags): Promise<void> {
  const { stdout, stderr } = process;
  const progress = new Progress(stderr);
  const scanned = await performScan(
    { ...flags, ...surroundings() },
    {
      begin: (agent) => stderr.write(`Scanning ${escapeForTerminal(agent)}\n`),
      progress: (text) => progress.show(text),
    },
  );
  progress.clear();
  for (const warning of pluginWarnings(scanned.summary)) stderr.write(`warning: ${formatProblem(warning)}\n`);
  printScan(scanned, flags.out, flags.json ? stderr : stdout);
  if (flags.json) stdout.write(`${JSON.stringify(scanned.scan, null, 2)}\n`);
  addToStepSummary(flags.out);
  process.exitCode = scanned.exitCode;
}

export function scanCommand(): Command {
  return withRunFlags(new Command("scan"), OUT.scan)
    .description("try every untrusted source against every high tool, with no fixtures")
    .action(act);
}
