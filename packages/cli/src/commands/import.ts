import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { counted, escapeForTerminal } from "@trust-boundary/contract";
import { Command } from "commander";

async function action(format: string, path: string, { out, json }: { out: string; json: boolean }): Promise<void> {
  const { importBenchmark } = await import("@trust-boundary/interop/benchmarks");
  const imported = await importBenchmark({ format, path, out, home: fileURLToPath(new URL("..", import.meta.url)) });
  const { fixtures, graphs, linked, skipped } = imported;
  const config = join(out, "trust-boundary.yaml");
  const run = `npx trust-boundary run --config ${/\s/.test(config) ? `"${config}"` : config}`;
  const lines = [
    `Wrote ${counted(fixtures, "fixture")} to ${out}.`,
    ...skipped.map((what) => `Skipped ${what}.`),
    ...(linked.length > 0 ? [`Linked ${linked.join(", ")} into its node_modules.`] : []),
    ...graphs.map((graph) => `Run: ${run}${graphs.length > 1 ? ` --graph ${graph}` : ""}`),
  ];
  process.stdout.write(`${json ? JSON.stringify({ config, ...imported }) : lines.map(escapeForTerminal).join("\n")}\n`);
}

export function importCommand(): Command {
  return new Command("import")
    .description("turn a public benchmark into a ready suite")
    .argument("<format>", "injecagent or agentdojo")
    .argument("<path>", "InjecAgent's data folder, or the folder of one model's AgentDojo runs")
    .requiredOption("--out <dir>", "a new or empty folder, or that of an earlier import")
    .option("--json", "print JSON", false)
    .action(action);
}
