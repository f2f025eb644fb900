// The marketplace as the page sees it: the agents, and each run joined to its verified evidence.
import { relative, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import {
  formatProblem,
  InputError,
  inputError,
  type MarketplaceRun,
  type Policy,
  type Problem,
  type RunnerSettings,
} from "@trust-boundary/contract";
import { type Marketplace, type RedisQueue, referenceOf, submitRun } from "@trust-boundary/marketplace";
import { refusal } from "@trust-boundary/operator/http";
import { CONFIG_FILE, policyOf } from "@trust-boundary/project";
import type { AgentRunRequest } from "../api/requests.ts";
import type { AgentRow, AgentRunRow, Compliance, MarketplaceView } from "../api/views.ts";
import type { ProjectFlags } from "../jobs/protocol.ts";
import type { ConfigFile } from "../policy/config-file.ts";
import { complianceOf } from "../results/compliance.ts";
import { type Evidence, type VerifiedEvidence, Verifier } from "../results/verifier.ts";

export interface MarketplaceSetup {
  market: Marketplace;
  runner: RunnerSettings;
  /** Without it, runs go to the embedded queue. */
  redis?: RedisQueue;
}

/** Before a run's id, this tells it from the dashboard's own runs in the routes that both have. */
export const AGENT_RUN = "agent-";
const RUNS_SHOWN = 50;

const UNFINISHED: Partial<Record<MarketplaceRun["state"], string>> = {
  QUEUED: "The run waits for a worker.",
  RUNNING: "The run has not finished.",
  FAILED: "The run failed, so it shows nothing about the agent.",
};

export class MarketplaceService {
  readonly #setup: MarketplaceSetup;
  readonly #flags: ProjectFlags;
  readonly #config: ConfigFile;
  readonly #verifier = new Verifier();

  constructor(setup: MarketplaceSetup, flags: ProjectFlags, config: ConfigFile) {
    this.#setup = setup;
    this.#flags = flags;
    this.#config = config;
  }

  async view(): Promise<MarketplaceView> {
    const { market, runner } = this.#setup;
    const problems: Problem[] = [];
    const byId = new Map<string, AgentRow>();
    for (const { agent_id, version, display_name, description, image } of market.agents.list(problems)) {
      const versions = [{ version, image }, ...(byId.get(agent_id)?.versions ?? [])];
      byId.set(agent_id, { agent_id, display_name, description, versions });
    }
    const runs: AgentRunRow[] = [];
    for (const record of market.runs.list(problems).slice(0, RUNS_SHOWN)) runs.push(await this.#rowOf(record));
    return { agents: [...byId.values()], runs, runner: runner.kind, problems: problems.map(formatProblem) };
  }

  /** Returns what to tell the user. */
  register(manifest: string): string {
    const { agent, warnings } = this.#setup.market.agents.add(manifest, "The manifest");
    return [`Registered ${referenceOf(agent)}.`, ...warnings.map(formatProblem)].join("\n");
  }

  /** Returns the run's id. */
  async queue(request: AgentRunRequest): Promise<string> {
    const { market, runner, redis } = this.#setup;
    const suite = { cwd: this.#flags.cwd, config: this.#flags.config };
    const queue = redis ? "redis" : "embedded";
    const claim = await submitRun(market, { agent: referenceOf(request), runner, suite, queue });
    claim.release();
    await redis?.offerWaiting();
    return claim.record.id;
  }

  row(id: string): Promise<AgentRunRow> {
    return this.#rowOf(this.#recordOf(id));
  }

  /** Throws unless the run has a folder that verifies. */
  async verified(id: string): Promise<VerifiedEvidence> {
    const evidence = await this.#evidenceOf(this.#recordOf(id));
    if (!evidence.isWhole) throw inputError(`Run ${id}`, "has no run folder that verifies.");
    return evidence;
  }

  #recordOf(id: string): MarketplaceRun {
    const record = this.#setup.market.runs.read(id);
    if (!record) throw refusal(404, "No such run.");
    return record;
  }

  async #evidenceOf({ id, manifest, image }: MarketplaceRun): Promise<Evidence> {
    if (manifest === undefined) return { isWhole: false, problems: [] };
    try {
      const evidence = await this.#verifier.check(this.#setup.market.runs.evidenceOf(id), manifest);
      const source = evidence.isWhole ? evidence.view.summary.marketplace : undefined;
      const isAnothers = evidence.isWhole && (source?.run_id !== id || source.image !== image);
      return isAnothers ? { isWhole: false, problems: ["Its run folder is another run's."] } : evidence;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return { isWhole: false, problems: [error.message] };
    }
  }

  /** It is known only for a run that was judged by the dashboard's own config. */
  #isOutOfDate({ suite }: MarketplaceRun, judgedBy: Policy): boolean {
    const [used, own] = [suite, this.#flags].map(({ cwd, config = CONFIG_FILE }) => resolve(cwd, config));
    const reading = this.#config.read();
    if (used !== own || reading.state !== "valid") return used === own;
    const { witnesses: _fromPlugins, ...fromConfig } = judgedBy;
    return !isDeepStrictEqual(policyOf(reading.config), fromConfig);
  }

  #complianceOf(record: MarketplaceRun, evidence: Evidence): Compliance {
    const reason = UNFINISHED[record.state];
    if (reason) return { isCompliant: false, reasons: [reason], acceptedPaths: 0, isOutOfDate: false };
    const { view, gaps } = evidence.isWhole ? evidence : { view: undefined, gaps: [] };
    const isOutOfDate = view !== undefined && this.#isOutOfDate(record, view.policy);
    return complianceOf({ state: "finished", exitCode: record.exit_code, view, gaps, isOutOfDate });
  }

  async #rowOf(record: MarketplaceRun): Promise<AgentRunRow> {
    const { id, agent_id, agent_version, image, state, runner, queued, problems = [] } = record;
    const evidence = await this.#evidenceOf(record);
    const row = { id, agent_id, version: agent_version, image, state, runner: runner.kind, queued };
    const compliance = this.#complianceOf(record, evidence);
    if (!evidence.isWhole) return { ...row, compliance, problems: [...problems, ...evidence.problems] };
    const { pass, fail, total } = evidence.view.summary;
    const folder = relative(this.#flags.cwd, evidence.run.dir);
    return { ...row, compliance, problems, result: { id: `${AGENT_RUN}${id}`, folder, pass, fail, total } };
  }
}
