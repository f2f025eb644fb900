import { parseArgs } from "node:util";
import { counted } from "@trust-boundary/contract";
import { loadConfig, loadFixtures } from "@trust-boundary/project/load";
import { command, EXIT, type Main, UsageError } from "./command.ts";

const HELP = `Usage: validate-fixtures [fixtures...] [--config FILE]

Checks fixtures as "trust-boundary run" would, without loading the agent.
Takes files, folders or globs of JSONL, JSON or YAML; by default, the config's "fixtures".

  --config FILE   The config to check, and to check roles against. Default: trust-boundary.yaml, if there is one.
  -h, --help      Show this help.

Exit code: 0 valid, 1 not valid, 2 bad usage.
`;

export const main: Main = command(HELP, async (args) => {
  const { values, positionals } = parseArgs({ args, options: { config: { type: "string" } }, allowPositionals: true });
  const cwd = process.cwd();
  const { config, dir, file } = await loadConfig(values.config, cwd);
  const [patterns, base] = positionals.length > 0 ? [positionals, cwd] : [[config.fixtures ?? []].flat(), dir];
  if (patterns.length === 0) throw new UsageError('Name the fixtures, or a config that has "fixtures".');

  const loaded = await loadFixtures(patterns, { base, cwd, config: file === undefined ? undefined : config });
  const files = new Set(loaded.map((each) => each.file));
  console.log(`${counted(loaded.length, "valid fixture")} in ${counted(files.size, "file")}.`);
  return EXIT.ok;
});
