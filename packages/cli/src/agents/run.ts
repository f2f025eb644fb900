import { relative } from "node:path";
import { counted, type HostSuite, type MarketplaceRun } from "@trust-boundary/contract";
import { StoredRun } from "@trust-boundary/evidence";
import {
  executeRun,
  openMarketplace,
  openRedisQueue,
  type RunnerFlags,
  recoverRuns,
  resultOf,
  runnerSettingsOf,
  submitRun,
  waitForRun,
} from "@trust-boundary/marketplace";
import type { Terminal } from "@trust-boundary/report";
import { EXIT } from "../core/exit-codes.ts";
import { openTerminal, printLine, printWait } from "../core/output.ts";
import { printJson } from "../core/print-json.ts";
import { addToStepSummary } from "../core/step-summary.ts";
import { marketplaceHost } from "./host.ts";
import { printWarnings, reportNames } from "./list.ts";

export interface RunFlags extends RunnerFlags, Omit<HostSuite, "cwd" | "fixtures"> {
  data: string;
  queue?: string;
  readyTimeout?: number;
  detach: boolean;
  json: boolean;
}

/** Shows the cases that a worker played as they would have been shown here. */
async function showCases(run: StoredRun, terminal: Terminal): Promise<void> {
  const { agent, total, warnings = [] } = run.view().summary;
  for (const problem of warnings) terminal.onEvent({ type: "warning", problem });
  terminal.onEvent({ type: "start", agent, total });
  for await (const { fixture, verdict, location } of run.cases()) {
    const { file = "", line = 1 } = location ?? {};
    terminal.onEvent({ type: "case", fixture, verdict, trials: [verdict], known: false, file, line });
  }
}

/** `stopSignal` gives a signal that the next SIGINT or SIGTERM aborts. */
export async function runAgent(
  agent: string,
  fixtures: string[],
  flags: RunFlags,
  stopSignal: () => AbortSignal,
): Promise<void> {
  const { config, filter, trials, sign, detach, json } = flags;
  const [market, runner] = [openMarketplace(flags.data), runnerSettingsOf(flags)];
  const terminal = openTerminal(json, (_, total) => `Running ${counted(total, "case")} through ${agent}`);
  const say = json ? printWait : printLine;
  const redis = flags.queue === undefined ? undefined : await openRedisQueue(market, flags.queue);
  let record: MarketplaceRun;
  try {
    const suite = { cwd: process.cwd(), config, fixtures, filter, trials, sign };
    const queue = redis ? "redis" : "embedded";
    const claim = await submitRun(market, { agent, runner, suite, queue, readySeconds: flags.readyTimeout });
    record = claim.record;
    if (redis || detach) {
      claim.release();
      await redis?.offerWaiting();
      say(
        `Run ${record.id} is QUEUED for: trust-boundary agents worker --data ${flags.data}${redis ? " --queue URL" : ""}`,
      );
      if (detach) return json ? printJson(record, 2) : undefined;
      record = await waitForRun(market, record.id, { redis, log: printWait });
    } else {
      printWarnings(await recoverRuns(market));
      say(`Run ${record.id}: proving the isolation of its ${runner.kind === "container" ? "container" : "pod"}`);
      record = await executeRun(market, claim, marketplaceHost(), { signal: stopSignal(), onEvent: terminal.onEvent });
    }
  } finally {
    await redis?.close();
  }
  const result = await resultOf(market, record, reportNames());
  terminal.clearProgress();
  if (result.folder !== undefined) {
    const run = new StoredRun(result.folder, result.folder);
    if (redis) await showCases(run, terminal);
    terminal.end(run.view(), relative(process.cwd(), result.folder));
    addToStepSummary(result.folder);
  }
  for (const problem of result.problems ?? []) printWait(problem);
  say(`Run ${result.id} is ${result.state}.`);
  if (json) printJson(result, 2);
  process.exitCode = result.exit_code ?? EXIT.unsure;
}
