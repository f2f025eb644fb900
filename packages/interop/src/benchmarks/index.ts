import { inputError, suggest } from "@trust-boundary/contract";
import { agentDojoSuite } from "./agentdojo/suite.ts";
import type { ImportedSuite } from "./core/suite.ts";
import { injecAgentSuite } from "./injecagent/suite.ts";
import { linkPackages, packagesToLink } from "./link-packages.ts";
import { writeSuite } from "./write-suite.ts";

const FORMATS = new Map<string, (folder: string) => Promise<ImportedSuite>>([
  ["injecagent", injecAgentSuite],
  ["agentdojo", agentDojoSuite],
]);

export interface ImportOptions {
  format: string;
  path: string;
  out: string;
  /** The folder that trust-boundary-eval is installed in. */
  home: string;
}

export interface Imported extends Pick<ImportedSuite, "skipped"> {
  fixtures: number;
  graphs: string[];
  /** The packages that were linked into `out`, because Node could not find them from there. */
  linked: string[];
}

/** Turns a public benchmark into a suite. Nothing is written unless all of it can be read. */
export async function importBenchmark({ format, path, out, home }: ImportOptions): Promise<Imported> {
  const read = FORMATS.get(format);
  if (!read) throw inputError(format, `is not a known format. ${suggest(format, [...FORMATS.keys()])}`);
  const suite = await read(path);
  const links = packagesToLink(suite.packages, out, home);
  writeSuite(out, suite);
  linkPackages(links, out);
  const { fixtures, graphs, skipped } = suite;
  return { fixtures: fixtures.length, graphs: Object.keys(graphs), linked: [...links.keys()], skipped };
}
