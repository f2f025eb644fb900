import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { parseArgs } from "node:util";
import { drawBadge } from "@trust-boundary/report/badge";
import { command, EXIT, type Main, onlyPath, UsageError } from "./command.ts";
import { totalResults } from "./totals.ts";

const HELP = `Usage: eval-badge <results|run folder> [--out FILE] [--label TEXT]

Draws valid results as an SVG badge, which is green only when every case passed.

  --out FILE     Write it here. Default: standard output.
  --label TEXT   The left half. Default: "trust boundary".
  -h, --help     Show this help.

Exit code: 0 drawn, whatever the score; 1 the results are not valid; 2 bad usage.
`;

async function writeBadge(file: string, svg: string): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, svg);
  } catch (error) {
    throw new UsageError(`Cannot write ${file} (${(error as NodeJS.ErrnoException).code}). Give --out a file's path.`);
  }
}

export const main: Main = command(HELP, async (args) => {
  const options = { out: { type: "string" }, label: { type: "string", default: "trust boundary" } } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const { total, pass, inconclusive = 0, error = 0 } = await totalResults(onlyPath(positionals));
  const svg = drawBadge({ label: values.label, pass, total, unsettled: inconclusive + error });
  if (values.out === undefined) process.stdout.write(svg);
  else await writeBadge(values.out, svg);
  return EXIT.ok;
});
