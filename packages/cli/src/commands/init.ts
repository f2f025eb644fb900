import { counted, escapeForTerminal } from "@trust-boundary/contract";
import { Progress } from "@trust-boundary/report";
import { type Drafted, type InitializedCi, type InitOptions, init, initCi } from "@trust-boundary/runner";
import { Command } from "commander";
import { processPaths } from "../core/defaults.ts";
import { EXIT } from "../core/exit-codes.ts";
import { withAgentFlags } from "../core/flags.ts";
import { printJson } from "../core/print-json.ts";

type Flags = Omit<InitOptions, "cwd" | "probe"> & { json: boolean; ci: boolean };

function draftLines(drafted: Drafted, flags: Flags): string[] {
  const { file, graph, tools, added, listed = [] } = drafted;
  const high = tools.filter(({ sensitivity, terminal }) => !terminal && sensitivity !== "low").length;
  const untrusted = tools.filter((tool) => tool.untrusted).length;
  const found =
    tools.length > 0
      ? `${counted(tools.length, "tool")}, ${high} high and ${untrusted} untrusted`
      : "no tools were found";
  const next = `npx trust-boundary scan${flags.config === undefined ? "" : ` --config ${file}`}`;
  const did = added === undefined ? "Wrote" : added.length > 0 ? "Finished" : "Nothing to add to";
  return [
    ...listed.map(
      (server) => `Kept the ${counted(server.tools, "tool")} of ${server.url} in ${server.file}. Commit that file.`,
    ),
    `${did} ${file} for ${graph}: ${found}.`,
    ...(added?.length ? [`Added: ${added.join(", ")}.`] : []),
    `${added?.length === 0 ? "Next," : "Check its guesses, then"} run: ${next}`,
  ];
}

function workflowLine({ file, written }: InitializedCi["workflow"]): string {
  return written
    ? `Wrote ${file}. Commit it with the config and the lockfile.`
    : `${file} is there already, and was left as it is. To write it again, delete it first.`;
}

async function action(flags: Flags): Promise<void> {
  const progress = new Progress(process.stderr);
  const options = { ...flags, ...processPaths() };
  const show = (text: string): void => progress.show(text);
  const { drafted, workflow }: Partial<InitializedCi> = flags.ci
    ? await initCi(options, show)
    : { drafted: await init(options, show) };
  progress.clear();
  const lines = [...(drafted ? draftLines(drafted, flags) : []), ...(workflow ? [workflowLine(workflow)] : [])];
  (flags.json ? process.stderr : process.stdout).write(`${lines.map(escapeForTerminal).join("\n")}\n`);
  if (flags.json) printJson({ ...drafted, workflow }, 2);
  process.exitCode = drafted?.tools.length === 0 ? EXIT.unsure : EXIT.pass;
}

export function initCommand(): Command {
  return withAgentFlags(new Command("init"))
    .description("draft trust-boundary.yaml from the graph, or add what it lacks")
    .option(
      "--connect <host>",
      "ask the MCP server at this host for its tools, and keep the listing (can be repeated)",
      (host: string, earlier: string[] = []) => [...earlier, host],
    )
    .option("--ci", "also write a GitHub workflow that scans. A config that exists is left as it is", false)
    .action(action);
}
