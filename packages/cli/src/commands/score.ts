import { dirname } from "node:path";
import { counted } from "@trust-boundary/contract";
import { packageVersion } from "@trust-boundary/evidence";
import type { ScoreOptions } from "@trust-boundary/interop/traces";
import { reporters } from "@trust-boundary/report";
import { Command } from "commander";
import { processPaths } from "../core/defaults.ts";
import { parseCount } from "../core/flags.ts";
import { openTerminal, printOutcome, printWait } from "../core/output.ts";
import { judgeCases } from "../core/perform.ts";

type Flags = Omit<ScoreOptions, "traces" | "cwd" | "env" | "version" | "reporters"> & { json: boolean };

async function action(traces: string[], flags: Flags): Promise<void> {
  const { scoreTraces } = await import("@trust-boundary/interop/traces");
  const { cwd, probe } = processPaths();
  const version = packageVersion(dirname(probe)) ?? "unknown";
  const terminal = openTerminal(flags.json, (_, total) => `Scoring ${counted(total, "trace")}`);
  const options = { ...flags, traces, cwd, version, env: process.env, reporters: reporters(), onWait: printWait };
  printOutcome(await judgeCases({}, terminal, (control) => scoreTraces(options, control)), terminal, flags);
}

const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function scoreCommand(): Command {
  return new Command("score")
    .description("judge traces that were recorded elsewhere, and write a run folder")
    .argument("[traces...]", "files, folders or globs of OTLP/JSON, LangSmith runs or Langfuse exports")
    .option("--config <file>", "the config (default: trust-boundary.yaml, if there is one)")
    .option("--langfuse <id>", "fetch this trace from Langfuse; may be repeated", repeated)
    .option("--wait <seconds>", "how long the fetched traces may take to become whole", parseCount, 30)
    .option("--fixtures <files>", "the fixtures that the traces are runs of; may be repeated", repeated)
    .option("--fixture <id>", "the fixture that every trace is a run of")
    .option("--out <dir>", "the run folder to write", "artifacts/trust-boundary-score")
    .option("--baseline <run>", "an earlier run folder, whose failures do not stop this one")
    .option("--sign <key>", "sign the manifest with the Ed25519 private key in this PEM file")
    .option("--json", "print JSON on stdout, and the rest on stderr", false)
    .action(action);
}
