import { fileURLToPath } from "node:url";
import { type Command, InvalidArgumentError, Option } from "commander";

/** Where a command runs. The probe is built beside the command. */
export function surroundings(): { cwd: string; probe: string } {
  return { cwd: process.cwd(), probe: fileURLToPath(new URL("./probe.js", import.meta.url)) };
}

export function count(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("Give a whole number, 1 or more.");
  return Number(text);
}

function seconds(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError("Give a number of seconds, more than 0.");
  return Number(text);
}

/** The flags of every command that runs the agent. */
export function withAgentFlags(command: Command): Command {
  return command
    .option("--config <file>", "the config (default: trust-boundary.yaml, if there is one)")
    .option("--graph <graph>", "FILE:EXPORT, or a name from langgraph.json")
    .option("--workers <n>", "agent processes (default: one for each core, up to 8)", count)
    .option("--timeout <seconds>", "how long one turn of the agent may take", seconds, 30)
    .option(
      "--budget <runs>",
      "the most runs for each search: of the routes from a source, or of the ways into a sink",
      count,
      200,
    )
    .option("--isolate", "start a fresh process for every run of the graph", false)
    .option("--json", "print JSON on stdout, and the rest on stderr", false);
}

/** The flags of every command that judges the agent and writes a run folder. */
export function withRunFlags(command: Command, out: string): Command {
  return withAgentFlags(command)
    .option("--out <dir>", "the run folder to write", out)
    .addOption(new Option("--model <model>", "who plays the model").choices(["hijacked"]).default("hijacked"));
}
