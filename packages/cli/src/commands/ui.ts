import { fileURLToPath } from "node:url";
import type { DashboardOptions } from "@trust-boundary/dashboard";
import { Command } from "commander";
import { parsePort } from "../core/flags.ts";

/** `onNextSignal` sets a handler for the next SIGINT or SIGTERM, which would otherwise end the process. */
export function uiCommand(onNextSignal: (handle: () => void) => void): Command {
  const action = async (flags: Omit<DashboardOptions, "cwd" | "jobEntry">): Promise<void> => {
    const { serveDashboard } = await import("@trust-boundary/dashboard");
    // The job's entry file is built beside this code.
    const jobEntry = fileURLToPath(new URL("./ui-job.js", import.meta.url));
    const server = await serveDashboard({ ...flags, cwd: process.cwd(), jobEntry });
    const stopped = new Promise<void>((resolve) => onNextSignal(resolve));
    process.stdout.write(`The dashboard is at ${server.url}\n`);
    process.stdout.write("Whoever has this address can run your agent and edit its policy. Ctrl-C stops the server.\n");
    await stopped;
    await server.close();
  };
  return new Command("ui")
    .description("open a local dashboard: edit the policy, run and scan, and compare runs")
    .option("--port <port>", "the port to listen on, where 0 is any free one", parsePort, 0)
    .option("--host <host>", "the loopback address to listen on", "127.0.0.1")
    .option("--data <dir>", "where the dashboard keeps its dataset and runs", ".trust-boundary")
    .option("--config <file>", "the config (default: trust-boundary.yaml)")
    .option("--graph <graph>", "FILE:EXPORT, or a name from langgraph.json")
    .action(action);
}
