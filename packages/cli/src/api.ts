// The package's main export. All that is exported here is public, and must stay compatible.
import { resolve } from "node:path";
import type {
  Comparison,
  Problem,
  ProgressEvent,
  RunControl,
  ScanFinding,
  ScanPath,
  Summary,
  Verdict,
} from "@trust-boundary/contract";
import { OUT, withDefaults } from "./core/defaults.ts";
import { performRun, performScan } from "./core/perform.ts";

export type {
  Comparison,
  Finding,
  Problem,
  ProgressEvent,
  ScanFinding,
  ScanPath,
  Summary,
  Triage,
  Verdict,
} from "@trust-boundary/contract";
export { InputError } from "@trust-boundary/contract";

/** Except for `cwd`, `signal` and `onEvent`, each option is the command's flag of the same name. */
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
  audit?: boolean;
  baseline?: string;
  sign?: string;
  /** Aborting it stops the agent, and rejects with its reason. No run folder is written or replaced. */
  signal?: AbortSignal;
  /** Is called as the work goes on. If it throws, the work stops and rejects with that error. */
  onEvent?: (event: ProgressEvent) => void;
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
  /** One for each open sink, worst first. */
  findings: ScanFinding[];
}

/** Keeps what a result needs of the events. The caller gets copies, so that it cannot alter the evidence. */
function collector({ signal, onEvent }: ScanOptions): RunControl & Pick<RunResult, "warnings" | "verdicts"> {
  const warnings: Problem[] = [];
  const verdicts: Verdict[] = [];
  return {
    signal,
    warnings,
    verdicts,
    onEvent(event) {
      if (event.type === "warning") warnings.push(event.problem);
      if (event.type === "case") verdicts.push(event.verdict);
      onEvent?.(structuredClone(event));
    },
  };
}

/** Runs fixtures and writes a run folder, as `trust-boundary run` does. It prints nothing. */
export async function run(options: RunOptions = {}): Promise<RunResult> {
  const full = withDefaults(options, OUT.run);
  const { warnings, verdicts, ...control } = collector(options);
  const { exitCode, summary, baseline } = await performRun(full, control);
  return { exitCode, out: resolve(full.cwd, full.out), summary, baseline, warnings, verdicts };
}

/** Scans and writes a run folder, as `trust-boundary scan` does. It prints nothing. */
export async function scan(options: ScanOptions = {}): Promise<ScanResult> {
  const full = withDefaults(options, OUT.scan);
  const { warnings, ...control } = collector(options);
  const { exitCode, summary, baseline, scan: found } = await performScan(full, control);
  const { paths, note, findings = [] } = found;
  if (note !== undefined) control.onEvent({ type: "warning", problem: { file: summary.agent, message: note } });
  return { exitCode, out: resolve(full.cwd, full.out), summary, baseline, warnings, paths, findings };
}
