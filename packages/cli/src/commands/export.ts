import { Command } from "commander";
import { sendRun, TARGETS, targetFor } from "../core/exporting.ts";

async function action(folder: string, { to }: { to: string }): Promise<void> {
  await sendRun(folder, await targetFor(to, "--to"), process.stdout);
}

export function exportCommand(): Command {
  return new Command("export")
    .description("send a run folder's traces and scores to Langfuse or an OTLP endpoint")
    .argument("<run>", "a run folder")
    .requiredOption("--to <target>", TARGETS)
    .action(action);
}
