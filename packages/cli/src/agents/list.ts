import { escapeForTerminal, formatProblem, type Problem } from "@trust-boundary/contract";
import { openMarketplace, type RunResult, recoverRuns, referenceOf, resultOf } from "@trust-boundary/marketplace";
import { reporters } from "@trust-boundary/report";
import { printJson } from "../core/print-json.ts";

const RUNS_SHOWN = 50;

export function printWarnings(problems: Problem[]): void {
  for (const problem of problems) process.stderr.write(`warning: ${formatProblem(problem)}\n`);
}

export function reportNames(): string[] {
  return reporters().map(({ file }) => file);
}

function table(head: string[], rows: string[][]): string {
  const cells = [head, ...rows].map((row) => row.map(escapeForTerminal));
  const widths = head.map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)));
  const lines = cells.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  "));
  return `${lines.map((line) => line.trimEnd()).join("\n")}\n`;
}

function outcomeOf({ summary, manifest, problems = [] }: RunResult): string {
  // If a run that wrote a folder has no summary, its last problem says why that does not verify.
  if (!summary) return problems.at(manifest === undefined ? 0 : -1) ?? "";
  const { pass, fail, total } = summary;
  return `${pass} pass, ${fail} fail, ${total - pass - fail} incomplete`;
}

export async function listAgents({ data, json }: { data: string; json: boolean }): Promise<void> {
  const market = openMarketplace(data);
  const problems = await recoverRuns(market);
  const agents = market.agents.list(problems);
  const runs: RunResult[] = [];
  for (const record of market.runs.list(problems).slice(0, RUNS_SHOWN))
    runs.push(await resultOf(market, record, reportNames()));
  printWarnings(problems);
  if (json) return printJson({ agents, runs }, 2);
  const agentRows = agents.map((agent) => [referenceOf(agent), agent.display_name, agent.image]);
  const runRows = runs.map((run) => {
    const agent = referenceOf({ agent_id: run.agent_id, version: run.agent_version });
    return [run.id, agent, run.runner.kind, run.state, outcomeOf(run)];
  });
  process.stdout.write(
    agents.length > 0
      ? table(["AGENT", "NAME", "IMAGE"], agentRows)
      : "No agent is registered. Add one with: trust-boundary agents add FILE\n",
  );
  if (runs.length > 0) process.stdout.write(`\n${table(["RUN", "AGENT", "RUNNER", "STATE", "CASES"], runRows)}`);
}
