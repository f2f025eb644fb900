import { inputError, type RunControl } from "@trust-boundary/contract";
import { printScan } from "@trust-boundary/report";
import type { CommonOptions } from "@trust-boundary/runner";
import { Command } from "commander";
import { OUT, processPaths } from "../core/defaults.ts";
import { withRunFlags, withSpecFlags } from "../core/flags.ts";
import { openTerminal } from "../core/output.ts";
import { performScan } from "../core/perform.ts";
import { printJson } from "../core/print-json.ts";
import { addToStepSummary } from "../core/step-summary.ts";

type Flags = Omit<CommonOptions, "cwd" | "probe" | "reporters"> & {
  json: boolean;
  agent?: string;
  configRoot?: string;
};

async function scanAgent({ agent, ...flags }: Flags, control: RunControl): ReturnType<typeof performScan> {
  const options = { ...flags, ...processPaths() };
  if (agent !== undefined)
    return (await import("../core/perform-specs.ts")).performSpecScan({ ...options, agent }, control);
  if ((flags.configRoot ?? flags.configRepo ?? flags.configRevision) !== undefined)
    throw inputError("--agent", "is needed to scan an agent from specs. Name one, as ID@N.");
  return performScan(options, control);
}

async function action(flags: Flags): Promise<void> {
  const { stdout, stderr } = process;
  const terminal = openTerminal(flags.json, (agent) => `Scanning ${agent}`);
  const scanned = await scanAgent(flags, terminal);
  terminal.clearProgress();
  printScan(scanned, flags.out, flags.json ? stderr : stdout);
  if (flags.json) printJson(scanned.scan, 2);
  addToStepSummary(flags.out);
  process.exitCode = scanned.exitCode;
}

export function scanCommand(): Command {
  return withSpecFlags(withRunFlags(new Command("scan"), OUT.scan))
    .description("try every untrusted source against every high tool, with no fixtures")
    .action(action);
}
