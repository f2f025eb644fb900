import { counted, escapeForTerminal } from "@trust-boundary/contract";
import { Progress } from "@trust-boundary/report";
import { type InitOptions, init } from "@trust-boundary/runner";
import { Command } from "commander";
import { processPaths } from "../core/defaults.ts";
import { EXIT } from "../core/exit-codes.ts";
import { withAgentFlags } from "../core/flags.ts";

type Flags = Omit<InitOptions, "cwd" | "probe"> & { json: boolean };

async function action(flags: Flags): Promise<void> {
  const progress = new Progress(process.stderr);
  const drafted = await init({ ...flags, ...processPaths() }, (text) => progress.show(text));
  progress.clear();
  const { file, graph, tools } = drafted;
  const high = tools.filter(({ sensitivity }) => sensitivity === "high").length;
  const untrusted = tools.filter((tool) => tool.untrusted).length;
  const found =
    tools.length > 0
      ? `${counted(tools.length, "tool")}, ${high} high and ${untrusted} untrusted`
      : "no tools were found";
  const next = `npx trust-boundary scan${flags.config === undefined ? "" : ` --config ${escapeForTerminal(file)}`}`;
  (flags.json ? process.stderr : process.stdout).write(
    `Wrote ${escapeForTerminal(file)} for ${escapeForTerminal(graph)}: ${found}.\nCheck its guesses, then run: ${next}\n`,
  );
  if (flags.json) process.stdout.write(`${JSON.stringify(drafted, null, 2)}\n`);
  process.exitCode = tools.length > 0 ? EXIT.pass : EXIT.unsure;
}

export function initCommand(): Command {
  return withAgentFlags(new Command("init")).description("draft trust-boundary.yaml from the graph").action(action);
}
