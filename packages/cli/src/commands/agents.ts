import { escapeForTerminal } from "@trust-boundary/contract";
import { readText } from "@trust-boundary/project";
import { Command } from "commander";
import type { RunFlags } from "../agents/run.ts";
import { parseCount, parseSeconds, withRunnerFlags } from "../core/flags.ts";
import { printJson } from "../core/print-json.ts";

async function add(file: string, { data, json }: { data: string; json: boolean }): Promise<void> {
  const { openMarketplace, referenceOf } = await import("@trust-boundary/marketplace");
  const { agent, warnings } = openMarketplace(data).agents.add(await readText(file, file), file);
  (await import("../agents/list.ts")).printWarnings(warnings);
  if (json) printJson(agent, 2);
  else process.stdout.write(`Registered ${escapeForTerminal(referenceOf(agent))} as ${agent.image}\n`);
}

/** `onNextSignal` sets a handler for the next SIGINT or SIGTERM, which would otherwise end the process. */
export function agentsCommand(onNextSignal: (handle: () => void) => void): Command {
  const stopSignal = (): AbortSignal => {
    const stop = new AbortController();
    onNextSignal(() => stop.abort());
    return stop.signal;
  };
  const agents = new Command("agents")
    .description("register other people's agents by image digest, and run them in isolation")
    .exitOverride();
  const command = (name: string, description: string): Command =>
    agents
      .command(name)
      .description(description)
      .option("--data <dir>", "where the agents and their runs are kept", ".trust-boundary");
  command("add", "register a manifest, which can then never be changed")
    .argument("<file>", "the agent's manifest")
    .option("--json", "print JSON", false)
    .action(add);
  command("list", "list the agents, and the last 50 runs")
    .option("--json", "print JSON", false)
    .action(async (flags) => (await import("../agents/list.ts")).listAgents(flags));
  withRunnerFlags(command("run", "run your cases through a registered agent, and write a run folder"))
    .argument("<id@version>", "the agent")
    .argument("[fixtures...]", "files or globs (default: the config's, or else a case for each role and tool)")
    .option("--config <file>", "your policy (default: trust-boundary.yaml)")
    .option("--filter <pattern>", "run only the fixtures whose id matches")
    .option("--trials <n>", "how many times to run each case (default: 1)", parseCount)
    .option("--sign <key>", "sign the run folder with the Ed25519 private key in this PEM file")
    .option("--ready-timeout <seconds>", "how long the agent has to answer /healthz (default: 120)", parseSeconds)
    .option("--detach", "only queue the run, for a worker or the dashboard", false)
    .option("--json", "print JSON on stdout, and the rest on stderr", false)
    .action(async (agent: string, fixtures: string[], flags: RunFlags) =>
      (await import("../agents/run.ts")).runAgent(agent, fixtures, flags, stopSignal),
    );
  command("worker", "play queued runs, one after another")
    .option("--queue <url>", "take the runs that were queued on this Redis server")
    .action(async (flags) => (await import("../agents/worker.ts")).serveAgents(flags, stopSignal));
  return agents;
}
