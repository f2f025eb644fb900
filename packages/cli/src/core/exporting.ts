// What `export` and the `--export` flag share.
import { counted, escapeForTerminal } from "@trust-boundary/contract";
import { StoredRun } from "@trust-boundary/evidence";
import type { Exported, Target } from "@trust-boundary/interop/export";
import type { Command } from "commander";
import { EXIT } from "./exit-codes.ts";
import { printWait } from "./output.ts";

export const TARGETS = '"langfuse", or the address of an OTLP endpoint';

export async function targetFor(to: string, flag: string): Promise<Target> {
  const { openTarget } = await import("@trust-boundary/interop/export");
  return openTarget(to, flag, process.env);
}

function countsOf({ spans, scores, faults }: Exported): string {
  return Object.entries({ spans, ...(scores && { scores }) })
    .map(([what, { accepted, total }]) => `${faults.length > 0 ? `${accepted} of ` : ""}${total} ${what}`)
    .join(" and ");
}

function reportFailure(folder: string, target: Target, reasons: string[]): void {
  const lines = [
    `The export to ${target.name} failed.`,
    ...reasons.map((reason) => `  ${reason}`),
    `The run is still in ${folder}. Send it again with: trust-boundary export ${folder} --to <target>`,
  ];
  process.stderr.write(`${lines.map(escapeForTerminal).join("\n")}\n`);
  // A run that failed keeps its own code.
  process.exitCode ||= EXIT.unsure;
}

export async function sendRun(folder: string, target: Target, output: NodeJS.WriteStream): Promise<void> {
  const { exportRun } = await import("@trust-boundary/interop/export");
  const exported = await exportRun(new StoredRun(folder, process.cwd()), target, printWait);
  const { traces, faults } = exported;
  if (faults.length > 0) return reportFailure(folder, target, [...faults, `It took ${countsOf(exported)}.`]);
  output.write(`Exported ${counted(traces, "trace")} to ${escapeForTerminal(target.name)}: ${countsOf(exported)}.\n`);
}

/** Adds `--export` to a command that writes a run folder to `--out`. */
export function withExportFlag(command: Command): Command {
  let target: Target | undefined;
  return command
    .option("--export <target>", `afterwards, send the traces and scores to ${TARGETS}`)
    .hook("preAction", async () => {
      const { export: to } = command.opts<{ export?: string }>();
      if (to !== undefined) target = await targetFor(to, "--export");
    })
    .hook("postAction", async () => {
      if (!target) return;
      const { out, json } = command.opts<{ out: string; json?: boolean }>();
      try {
        await sendRun(out, target, json ? process.stderr : process.stdout);
      } catch (error) {
        // The error is not rethrown, since that would replace the run's exit code.
        reportFailure(out, target, (error as Error).message.split("\n"));
      }
    });
}
