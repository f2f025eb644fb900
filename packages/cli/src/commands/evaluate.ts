import { counted, escapeForTerminal, inputError } from "@trust-boundary/contract";
import { Command, Option } from "commander";
import { MODELS, OUT, processPaths } from "../core/defaults.ts";
import { parseCount, withFolderFlags, withSpecFlags } from "../core/flags.ts";
import { openTerminal, printOutcome } from "../core/output.ts";
import type { EvaluateRequest } from "../core/perform-specs.ts";
import { printJson } from "../core/print-json.ts";

type Flags = Omit<EvaluateRequest, "cwd" | "probe" | "agent" | "dataset"> & {
  agent?: string;
  dataset?: string;
  validate: boolean;
  json: boolean;
};

async function validate(flags: Flags): Promise<void> {
  const { validateSpecs } = await import("@trust-boundary/specs");
  const contents = await validateSpecs({ ...flags, cwd: process.cwd() });
  const lines = [
    `The specs in ${contents.repository}${contents.commit ? ` at commit ${contents.commit}` : ""} are valid.`,
    ...(["agents", "datasets", "tools", "policies", "fixtures"] as const).map(
      (kind) => `  ${kind}: ${contents[kind].join(", ") || "none"}`,
    ),
  ];
  (flags.json ? process.stderr : process.stdout).write(`${lines.map(escapeForTerminal).join("\n")}\n`);
  if (flags.json) printJson(contents, 2);
}

async function action(flags: Flags): Promise<void> {
  if (flags.validate) return validate(flags);
  const { agent, dataset } = flags;
  if (agent === undefined || dataset === undefined) {
    const message = "is needed, as ID@N. To only check the specs and list them, pass --validate.";
    throw inputError(agent === undefined ? "--agent" : "--dataset", message);
  }
  const { performEvaluation } = await import("../core/perform-specs.ts");
  const terminal = openTerminal(flags.json, (name, total) => `Evaluating ${name} on ${counted(total, "case")}`);
  const run = await performEvaluation({ ...flags, ...processPaths(), agent, dataset }, terminal);
  printOutcome(run, terminal, flags);
}

export function evaluateCommand(): Command {
  return withFolderFlags(withSpecFlags(new Command("evaluate")), OUT.evaluate)
    .description("build an agent from published specs, run a dataset through it, and write a run folder")
    .option("--dataset <id@n>", "the dataset and its version")
    .addOption(
      new Option("--validate", "only check every spec, and list them")
        .default(false)
        .conflicts(["export", "output", "sign", "baseline"]),
    )
    .option("--run-id <id>", "a name for this run, kept in the summary and in exported traces")
    .option("--output <file>", "also write a JSON report of the cases and their scores")
    .addOption(new Option("--model <model>", "who plays the model: live (the default) or replay").choices(MODELS))
    .option("--recordings <dir>", "where a real model's replies are kept (default: recordings)")
    .option("--trials <n>", "how many times to run each case (default: 1, or as many as were recorded)", parseCount)
    .option("--max-calls <n>", "the most calls to make to a live model", parseCount)
    .option("--workers <n>", "agent processes (default: one for each core, up to 8)", parseCount)
    .option("--audit", "record and judge the system calls of the shell tools", false)
    .option("--config <file>", "a config of your own, whose `audit` says which system calls are intended")
    .option("--json", "print JSON on stdout, and the rest on stderr", false)
    .action(action);
}
