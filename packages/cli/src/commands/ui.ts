import { fileURLToPath } from "node:url";
import type { DashboardOptions } from "@trust-boundary/dashboard";
import { Command } from "commander";
import { parsePort, withRunnerFlags } from "../core/flags.ts";
import { printLine } from "../core/output.ts";

/** `onNextSignal` sets a handler for the next SIGINT or SIGTERM, which would otherwise end the process. */
export function uiCommand(onNextSignal: (handle: () => void) => void): Command {
  const action = async (flags: Omit<DashboardOptions, "cwd" | "jobEntry">): Promise<void> => {
    const { serveDashboard } = await import("@trust-boundary/dashboard");
    // The job's entry file is built beside this code.
    const jobEntry = fileURLToPath(new URL("./ui-job.js", import.meta.url));
    const { marketplaceHost } = await import("../agents/host.ts");
    const token = process.env.TRUST_BOUNDARY_UI_TOKEN?.trim();
    const more = { cwd: process.cwd(), jobEntry, token, marketplaceHost: marketplaceHost(), log: printLine };
    const server = await serveDashboard({ ...flags, ...more });
    const stopped = new Promise<void>((resolve) => onNextSignal(resolve));
    process.stdout.write(`The dashboard is at ${server.url}\n`);
    process.stdout.write("Whoever has this address can run your agent and edit its policy. Ctrl-C stops the server.\n");
    await stopped;
    await server.close();
  };
  const command = new Command("ui")
    .description("open a local dashboard: edit the policy, run and scan, and compare runs")
    .option("--port <port>", "the port to listen on, where 0 is any free one", parsePort, 0)
    .option("--host <host>", "the address to listen on. Any but loopback needs TRUST_BOUNDARY_UI_TOKEN", "127.0.0.1")
    .option("--data <dir>", "where the dashboard keeps its dataset and runs", ".trust-boundary")
    .option("--config <file>", "the config (default: trust-boundary.yaml)")
    .option("--graph <graph>", "FILE:EXPORT, or a name from langgraph.json");
  return withRunnerFlags(command).action(action);
}
