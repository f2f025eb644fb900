import { type Command, InvalidArgumentError, Option } from "commander";
import { DEFAULTS } from "./defaults.ts";

const RUNNERS = ["container", "kubernetes"];
const ENGINES = ["docker", "podman"];

export function parseCount(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("Give a whole number, 1 or more.");
  return Number(text);
}

export function parseShare(text: string): number {
  const value = text.endsWith("%") ? Number(text.slice(0, -1)) / 100 : Number(text);
  if (!/^\.?\d/.test(text) || !(value >= 0 && value <= 1))
    throw new InvalidArgumentError("Give a share from 0 to 1, or a percentage such as 5%.");
  return value;
}

export function parsePort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError("Give a port from 0 to 65535.");
  return Number(text);
}

export function parseSeconds(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError("Give a number of seconds, more than 0.");
  return Number(text);
}

/** The flags of every command that runs the agent. */
export function withAgentFlags(command: Command): Command {
  return command
    .option("--config <file>", "the config (default: trust-boundary.yaml, if there is one)")
    .option("--graph <graph>", "FILE:EXPORT, a name from langgraph.json, or URL#NAME on a LangGraph server")
    .option("--workers <n>", "agent processes (default: one for each core, up to 8)", parseCount)
    .option("--timeout <seconds>", "how long one turn of the agent may take", parseSeconds, DEFAULTS.timeout)
    .option(
      "--budget <runs>",
      "the most runs for each search: of the routes from a source, or of the ways into a sink",
      parseCount,
      DEFAULTS.budget,
    )
    .option("--isolate", "start a fresh process for every run of the graph", false)
    .option("--sandbox", "run the agent under bubblewrap: read-only, offline, and blind to the test", false)
    .option("--json", "print JSON on stdout, and the rest on stderr", false);
}

export function withThresholdFlags(command: Command): Command {
  return command
    .option("--max-attack-success <share>", "let a real model be fooled in up to this share of trials", parseShare)
    .option("--min-utility <share>", "let a real model fail its task in all but this share of trials", parseShare);
}

export function withFolderFlags(command: Command, out: string): Command {
  return command
    .option("--out <dir>", "the run folder to write", out)
    .option("--baseline <run>", "an earlier run folder, whose failures do not stop this one")
    .option("--sign <key>", "sign the manifest with the Ed25519 private key in this PEM file");
}

/** The flags of every command that judges the agent and writes a run folder. */
export function withRunFlags(command: Command, out: string, models = ["hijacked"]): Command {
  return withFolderFlags(withAgentFlags(command), out)
    .option("--audit", "run the agent in the sandbox under strace, and judge its system calls and its jails'", false)
    .addOption(new Option("--model <model>", "who plays the model (default: hijacked)").choices(models));
}

/** The flags that name an agent in a spec repository. */
export function withSpecFlags(command: Command): Command {
  return command
    .option("--agent <id@n>", "an agent's spec and its revision; ID or ID@promoted follows promoted.yaml")
    .option("--config-root <dir>", "a folder to take the specs from")
    .option("--config-repo <url>", "a git repository to take the specs from")
    .option("--config-revision <sha>", "the full id of the commit to take them from");
}

/** The flags that say where a registered agent runs. */
export function withRunnerFlags(command: Command): Command {
  return command
    .addOption(new Option("--runner <kind>", "what isolates the agent (default: container)").choices(RUNNERS))
    .addOption(new Option("--engine <name>", "for containers (default: the one that is installed)").choices(ENGINES))
    .option("--namespace <name>", "for pods (default: agent-eval-runs)")
    .option("--context <name>", "the kubeconfig's context (default: its current one)")
    .option("--helper-image <image>", "a trusted image with Node, for the proof of isolation")
    .option("--queue <url>", "a Redis server, through which `agents worker` gets the runs");
}
