import { escapeForTerminal } from "@trust-boundary/contract";
import type { WorkerOptions } from "@trust-boundary/runner/queue";
import { Command } from "commander";
import { OUT, processPaths } from "../core/defaults.ts";
import { parseCount } from "../core/flags.ts";

function printLines(text: string): void {
  process.stdout.write(`${text.split("\n").map(escapeForTerminal).join("\n")}\n`);
}

/** `onNextSignal` sets a handler for the next SIGINT or SIGTERM, which would otherwise end the process. */
export function workerCommand(onNextSignal: (handle: () => void) => void): Command {
  const action = async (flags: Omit<WorkerOptions, "cwd" | "probe" | "out">): Promise<void> => {
    const { serveRuns } = await import("@trust-boundary/runner/queue");
    const stop = new AbortController();
    onNextSignal(() => {
      printLines("Finishing the cases under way. Another signal stops at once.");
      stop.abort();
    });
    await serveRuns({ ...flags, ...processPaths(), out: OUT.run }, printLines, stop.signal);
  };
  return new Command("worker")
    .description("play the cases of `run --queue`, one run after another")
    .requiredOption("--queue <url>", "the Redis server that the runs use")
    .option("--config <file>", "the config (default: trust-boundary.yaml, if there is one)")
    .option("--graph <graph>", "the run's --graph, if it has one")
    .option("--workers <n>", "agent processes (default: one for each core, up to 8)", parseCount)
    .option("--live", "also serve runs that call a real model, with this machine's keys", false)
    .option("--real-tools", "also serve a graph on a LangGraph server, whose tools run for real", false)
    .option("--sandbox", "serve only runs that have --sandbox", false)
    .option("--recordings <dir>", "where a replay's recordings are (default: recordings, beside the config)")
    .option("--config-repo <url>", "the run's --config-repo, if it has one")
    .option("--config-revision <sha>", "the run's --config-revision")
    .action(action);
}
