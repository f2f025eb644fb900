import { constants } from "node:os";
import { fileURLToPath } from "node:url";
import { escapeForTerminal, InputError } from "@trust-boundary/contract";
import { packageVersion } from "@trust-boundary/evidence";
import { Command, CommanderError } from "commander";
import { agentsCommand } from "./commands/agents.ts";
import { diffCommand } from "./commands/diff.ts";
import { evaluateCommand } from "./commands/evaluate.ts";
import { exportCommand } from "./commands/export.ts";
import { gatewayCommand } from "./commands/gateway.ts";
import { generateCommand } from "./commands/generate.ts";
import { importCommand } from "./commands/import.ts";
import { initCommand } from "./commands/init.ts";
import { mergeCommand } from "./commands/merge.ts";
import { operatorCommand } from "./commands/operator.ts";
import { reportCommand } from "./commands/report.ts";
import { runCommand } from "./commands/run.ts";
import { scanCommand } from "./commands/scan.ts";
import { scoreCommand } from "./commands/score.ts";
import { telemetryCommand } from "./commands/telemetry.ts";
import { uiCommand } from "./commands/ui.ts";
import { verifyCommand } from "./commands/verify.ts";
import { workerCommand } from "./commands/worker.ts";
import { EXIT } from "./core/exit-codes.ts";
import { withExportFlag } from "./core/exporting.ts";

/** The one place where an exception becomes an exit code. */
function exitCodeFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.pass : EXIT.usage;
  if (error instanceof InputError) {
    process.stderr.write(`${error.message}\n`);
    return EXIT.usage;
  }
  const isSystem = error instanceof Error && "syscall" in error;
  const lines = (isSystem ? error.message : String((error as Error).stack ?? error)).split("\n");
  process.stderr.write(`trust-boundary could not finish: ${lines.map(escapeForTerminal).join("\n")}\n`);
  return EXIT.unsure;
}

export async function main(args: string[]): Promise<void> {
  const gracefulStops: (() => void)[] = [];
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(signal, () => {
      const stop = signal === "SIGHUP" ? undefined : gracefulStops.pop();
      // The agent's processes are stopped by `exit` listeners, so a signal must end in `process.exit`.
      if (!stop) process.exit(128 + constants.signals[signal]);
      stop();
    });
  }
  // A reader that closes the pipe early, such as `head`, must not stop the run before its evidence is written.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  const program = new Command("trust-boundary")
    .description("Finds out whether untrusted text can drive a LangGraph.js agent's tools.")
    .version(packageVersion(fileURLToPath(new URL(".", import.meta.url))) ?? "unknown")
    .exitOverride();
  for (const command of [
    initCommand(),
    withExportFlag(scanCommand()),
    withExportFlag(runCommand()),
    withExportFlag(evaluateCommand()),
    uiCommand((stop) => gracefulStops.push(stop)),
    generateCommand(),
    verifyCommand(),
    reportCommand(),
    diffCommand(),
    mergeCommand(),
    workerCommand((stop) => gracefulStops.push(stop)),
    exportCommand(),
    withExportFlag(scoreCommand()),
    importCommand(),
    telemetryCommand(),
    operatorCommand(),
    agentsCommand((stop) => gracefulStops.push(stop)),
    gatewayCommand((stop) => gracefulStops.push(stop)),
  ])
    program.addCommand(command.copyInheritedSettings(program));
  try {
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    process.exitCode = exitCodeFor(error);
  }
  // A plugin may have left a timer or a connection behind.
  await Promise.all(
    [process.stdout, process.stderr].map((stream) => new Promise((flushed) => stream.write("", flushed))),
  );
  setTimeout(() => process.exit(), 100).unref();
}
