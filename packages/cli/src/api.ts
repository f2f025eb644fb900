// The package's main export. Whatever is named here has to be kept.
import { resolve } from "node:path";
import type { Comparison, Problem, ScanPath, Summary, Verdict } from "@trust-boundary/contract";
import { pluginWarnings } from "@trust-boundary/report";
import { performRun, performScan } from "./perform.ts";
import { OUT, withDefaults } from "./surroundings.ts";

export type { Comparison, Finding, Problem, ScanPath, Summary, Triage, Verdict } from "@trust-boundary/contract";
export { InputError } from "@trust-boundary/contract";

/** Each is the command's flag of the same name. */
export interface ScanOptions {
  /** What the other paths are relative to. By default, the process's. */
  cwd?: string;
  config?: string;
  graph?: string;
  out?: string;
  workers?: number;
  /** In seconds. */
  timeout?: number;
  budget?: number;
  isolate?: boolean;
  sandbox?: boolean;
  baseline?: string;
  sign?: string;
}

export interface RunOptions extends ScanOptions {
  /** Files or globs. By default, the config's. */
  fixtures?: string[];
  trials?: number;
  filter?: string;
  model?: "hijacked" | "live" | "replay";
  variants?: boolean;
  realTools?: boolean;
  queue?: string;
  resume?: boolean;
  /** Such as `"2/4"`. */
  shard?: string;
  recordings?: string;
  maxCalls?: number;
  /** A share, from 0 to 1, as is `minUtility`. */
  maxAttackSuccess?: number;
  minUtility?: number;
  configRepo?: string;
  configRevision?: string;
}

interface Result {
  /** What the command would exit with. Where that is 2, an `InputError` is thrown instead. */
  exitCode: 0 | 1 | 3;
  /** The run folder's absolute path. */
  out: string;
  summary: Summary;
  baseline?: Comparison;
  warnings: Problem[];
}

export interface RunResult extends Result {
  /** One for each fixture, from its worst trial. */
  verdicts: Verdict[];
}

export interface ScanResult extends Result {
  paths: ScanPath[];
}

/** Runs fixtures and writes a run folder, as `trust-boundary run` does. It prints nothing. */
export async function run(options: RunOptions = {}): Promise<RunResult> {
  const full = withDefaults(options, OUT.run);
  const verdicts: Verdict[] = [];
  const warnings: Problem[] = [];
  const { exitCode, summary, baseline } = await performRun(full, {
    warn: (problem) => warnings.push(problem),
    begin: () => {},
    finish: (verdict) => verdicts.push(verdict),
  });
  return { exitCode, out: resolve(full.cwd, full.out), summary, baseline, warnings, verdicts };
}

/** Scans and writes a run folder, as `trust-boundary scan` does. It prints nothing. */
export async function scan(options: ScanOptions = {}): Promise<ScanResult> {
  const full = withDefaults(options, OUT.scan);
  const warnings: Problem[] = [];
  const {
    exitCode,
    summary,
    baseline,
    scan: { paths, note },
  } = await performScan(full, {
    begin: () => {},
    progress: () => {},
  });
  warnings.push(...pluginWarnings(summary));
  if (note !== undefined) warnings.push({ file: summary.agent, message: note });
  return { exitCode, out: resolve(full.cwd, full.out), summary, baseline, warnings, paths };
}
