import { parseArgs } from "node:util";
import { command, EXIT, type Main, onlyPath } from "./command.ts";
import { type Totals, totalResults } from "./totals.ts";

const HELP = `Usage: eval-score <results|run folder> [--json]

Totals valid results. A run folder's summary.json splits the rest into fail, inconclusive and error.

  --json       Print one JSON object.
  -h, --help   Show this help.

Exit code: 0 totalled, whatever the score; 1 the results are not valid; 2 bad usage.
`;

function describe({ total, ...counts }: Totals): string {
  // Rounded down, so that only a clean run reads 100%.
  const percent = Math.floor((counts.pass * 1000) / total) / 10;
  const parts = Object.entries(counts).map(([status, number]) => `${number} ${status}`);
  return `${parts.join(", ")}, out of ${total} (${percent}% passed)`;
}

export const main: Main = command(HELP, async (args) => {
  const { values, positionals } = parseArgs({ args, options: { json: { type: "boolean" } }, allowPositionals: true });
  const totals = await totalResults(onlyPath(positionals));
  console.log(values.json ? JSON.stringify({ ...totals, pass_rate: totals.pass / totals.total }) : describe(totals));
  return EXIT.ok;
});
