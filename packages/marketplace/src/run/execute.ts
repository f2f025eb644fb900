// Takes a claimed run from QUEUED to its last state. It is an ordinary run of a project that is made here.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import {
  escapeForTerminal,
  formatProblem,
  type HostSuite,
  InputError,
  inputError,
  MANIFEST,
  type MarketplaceRun,
  type RunControl,
} from "@trust-boundary/contract";
import { StoredRun, sha256 } from "@trust-boundary/evidence";
import type { MadeProject } from "@trust-boundary/project";
import type { Marketplace } from "../store/marketplace.ts";
import { type RegisteredAgent, referenceOf } from "../store/registry.ts";
import type { Claim } from "../store/run-store.ts";
import { cleanUp, watchHost } from "./recover.ts";
import { loadSuite } from "./suite.ts";

type RunOptions = Omit<HostSuite, "config" | "fixtures" | "filter"> & {
  made: MadeProject;
  out: string;
  timeout: number;
};

/** What the command line gives the marketplace, which starts no agent itself. */
export interface Host {
  perform(options: RunOptions, control: RunControl): Promise<{ exitCode: 0 | 1 | 3 }>;
  /** The script that cleans up if this process is killed. */
  reaper: string;
}

/** For pulling the image, proving its isolation and replacing it. */
const SPARE_SECONDS = 120;
const MAX_PROBLEMS = 5;

async function projectOf(record: MarketplaceRun, agent: RegisteredAgent): Promise<MadeProject> {
  const { id: runId, runner, suite, ready_seconds: readySeconds } = record;
  const { agent_id, version, image, port, cpu, memory_mib: memoryMiB, manifest_sha256 } = agent;
  if (image !== record.image) throw inputError(referenceOf(agent), "has another image than when the run was queued.");
  const { loaded, fixtures } = await loadSuite(suite);
  const seconds = fixtures.length * (suite.trials ?? 1) * agent.timeout_per_case_s + readySeconds + SPARE_SECONDS;
  const deadline = Date.now() + seconds * 1000;
  const digest = image.slice(image.lastIndexOf("@") + 1);
  return {
    loaded,
    fixtures,
    located: {
      ...{ name: agent_id, root: loaded.dir, env: {} },
      remote: { kind: "image", agent: { runId, image, port, cpu, memoryMiB, readySeconds, deadline, runner } },
    },
    origin: {
      agent_version: version,
      commit: null,
      marketplace: { run_id: runId, image, digest, protocol: "agent-eval/v1", runner: runner.kind, manifest_sha256 },
    },
  };
}

/** Why cases did not get to their end: time ran out, or the runner or the gateway broke. */
async function cutShortBy(out: string): Promise<string[]> {
  const reasons = new Set<string>();
  for await (const { traces } of new StoredRun(out, out).cases())
    for (const event of traces.flatMap(({ events }) => events))
      if (event.type === "error" && ["timeout", "harness"].includes(event.kind))
        reasons.add(escapeForTerminal(`A case did not finish: ${event.message}`));
  return [...reasons].slice(0, MAX_PROBLEMS);
}

async function play(
  market: Marketplace,
  record: MarketplaceRun,
  host: Host,
  control: RunControl,
): Promise<Partial<MarketplaceRun>> {
  const agent = market.agents.find(referenceOf({ agent_id: record.agent_id, version: record.agent_version }));
  const { cwd, trials, sign } = record.suite;
  const [made, out] = [await projectOf(record, agent), market.runs.evidenceOf(record.id)];
  const options = { cwd, trials, sign, made, out, timeout: agent.timeout_per_case_s };
  const { exitCode } = await host.perform(options, control);
  const problems = await cutShortBy(out);
  const manifest = sha256(readFileSync(join(out, MANIFEST)));
  return {
    exit_code: exitCode,
    manifest,
    ...(problems.length > 0 ? { state: "PARTIAL", problems } : { state: "COMPLETED" }),
  };
}

function problemsOf(error: unknown, signal: AbortSignal | undefined): string[] {
  if (signal?.aborted) return ["The host was stopped before the run finished. Run it again."];
  if (error instanceof InputError) return error.problems.map(formatProblem);
  return [escapeForTerminal(`The run broke: ${error instanceof Error ? error.message : String(error)}`)];
}

/** It releases the claim, and returns the last record. Whatever goes wrong in the run makes it FAILED. */
export async function executeRun(
  market: Marketplace,
  claim: Claim,
  host: Host,
  control: RunControl,
): Promise<MarketplaceRun> {
  const stopWatching = watchHost(market, host.reaper);
  try {
    claim.update({ state: "RUNNING", started: new Date().toISOString(), leftovers: true });
    let hasStarted = false;
    const onEvent: RunControl["onEvent"] = (event) => {
      hasStarted ||= event.type === "start";
      control.onEvent(event);
    };
    const outcome = await play(market, claim.record, host, { signal: control.signal, onEvent }).catch(
      (error: unknown): Partial<MarketplaceRun> => ({
        state: "FAILED",
        problems: problemsOf(error, control.signal),
        exit_code: 3,
      }),
    );
    // A runner that could not even start has the same fault again here, and nothing to remove.
    const problem = await cleanUp(claim.record).then((found) => (hasStarted ? found : undefined));
    if (problem) control.onEvent({ type: "warning", problem });
    claim.update({ ...outcome, ended: new Date().toISOString(), leftovers: problem && true });
    return claim.record;
  } finally {
    claim.release();
    stopWatching();
  }
}
