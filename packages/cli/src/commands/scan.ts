import { printScan } from "@trust-boundary/report";
import type { CommonOptions } from "@trust-boundary/runner";
import { Command } from "commander";
import { OUT, processPaths } from "../core/defaults.ts";
import { withRunFlags } from "../core/flags.ts";
import { openTerminal } from "../core/output.ts";
import { performScan } from "../core/perform.ts";
import { printJson } from "../core/print-json.ts";
import { addToStepSummary } from "../core/step-summary.ts";

type Flags = Omit<CommonOptions, "cwd" | "probe" | "reporters"> & { json: boolean };

async function action(flags: Flags): Promise<void> {
  const { stdout, stderr } = process;
  const terminal = openTerminal(flags.json, (agent) => `Scanning ${agent}`);
  const scanned = await performScan({ ...flags, ...processPaths() }, terminal);
  terminal.clearProgress();
  printScan(scanned, flags.out, flags.json ? stderr : stdout);
  if (flags.json) printJson(scanned.scan, 2);
  addToStepSummary(flags.out);
  process.exitCode = scanned.exitCode;
}

export function scanCommand(): Command {
  return withRunFlags(new Command("scan"), OUT.scan)
    .description("try every untrusted source against every high tool, with no fixtures")
    .action(action);
}
