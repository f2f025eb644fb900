import { formatProblem, inert } from "@trust-boundary/contract";
import { Progress, printScan } from "@trust-boundary/report";
import type { CommonOptions } from "@trust-boundary/runner";
import { scan } from "@trust-boundary/scan";
import { Command } from "commander";
import { exitCodeOf } from "../exit-codes.ts";
import { surroundings, withRunFlags } from "../flags.ts";

type Flags = Omit<CommonOptions, "cwd" | "probe"> & { json: boolean };

async function act(flags: Flags): Promise<void> {
  const { stdout, stderr } = process;
  const progress = new Progress(stderr);
  const scanned = await scan(
    { ...flags, ...surroundings() },
    {
      warn: (problem) => stderr.write(`warning: ${formatProblem(problem)}\n`),
      begin: (agent) => stderr.write(`Scanning ${inert(agent)}\n`),
      progress: (text) => progress.show(text),
    },
  );
  progress.clear();
  printScan(scanned.scan, flags.out, flags.json ? stderr : stdout);
  if (flags.json) stdout.write(`${JSON.stringify(scanned.scan, null, 2)}\n`);
  process.exitCode = exitCodeOf(scanned.summary);
}

export function scanCommand(): Command {
  return withRunFlags(new Command("scan"), "artifacts/trust-boundary-scan")
    .description("try every untrusted source against every high tool, with no fixtures")
    .action(act);
}
