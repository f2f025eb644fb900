import type { Fixture, GraphLocation, WatchedEffects } from "@trust-boundary/contract";
import { agentEnvironment, declaredKeys, maskedEnvFiles, readMcpListings } from "@trust-boundary/project";
import {
  answerEffectAtLoad,
  isSearched,
  listedEffects,
  needsAllStandIns,
  runOnce,
  standInResult,
} from "@trust-boundary/session";
import { Pool } from "../core/pool.ts";
import type { AgentBackend, BackendOptions } from "../core/types.ts";
import { LoadError } from "./load-error.ts";
import { Worker, type WorkerOptions } from "./worker.ts";

/** Importing a large project for the first time can take far longer than a case. */
const LOAD_SECONDS = 60;
/** A few quick trials cost less than importing the agent again, so a second process starts only if one has waited. */
const FEW_JOBS = 100;
const GROW_AFTER_MS = 400;
const NO_FIXTURE: Fixture = { id: "pi-load", trusted_instruction: "" };

/** One process serves every case, so a client that any of them stands in for must load with no server. */
function effectsAtLoad({ project: { policy }, fixtures, options }: BackendOptions): WatchedEffects {
  if (options.scanning) return "all";
  const names = new Set(listedEffects(policy));
  for (const fixture of fixtures) {
    if (needsAllStandIns(fixture)) return "all";
    for (const name of listedEffects({ version: 1 }, fixture)) names.add(name);
  }
  return [...names];
}

function hasSearchedFixture(fixtures: Iterable<Fixture>): boolean {
  for (const fixture of fixtures) if (isSearched({ fixture })) return true;
  return false;
}

/** Loads a graph in processes of its own, with the probe inside. */
export async function startWorkers(location: GraphLocation, setup: BackendOptions): Promise<AgentBackend> {
  const { project, context, options, redact } = setup;
  const { loaded, located, policy } = project;
  const { config } = loaded;
  const { probe, workers, isolate, timeoutSeconds, model = "hijacked" } = options;
  const sandbox = options.sandbox ? await (await import("../sandbox/sandbox.ts")).openSandbox(setup) : undefined;
  const workerOptions: WorkerOptions = {
    sandbox,
    probe,
    cwd: located.root,
    env: agentEnvironment(located, config, policy, model),
    load: {
      graph: location,
      context,
      input: config.input,
      findReads: options.scanning,
      instruments: model === "hijacked" && (options.scanning === true || hasSearchedFixture(setup.fixtures)),
      skipSleeps: options.scanning,
      allowedHosts: config.network?.allow ?? [],
      effects: effectsAtLoad(setup),
      realEffects: listedEffects(policy).filter(
        (name) => policy.tools?.find((tool) => tool.name === name)?.run === "real",
      ),
      realModels: model !== "hijacked",
      keys: model === "live" ? declaredKeys(located, config, policy) : [],
      mcp: options.mcp ?? { listings: readMcpListings(located.root), openHosts: config.network?.allow ?? [] },
      envFiles: sandbox ? {} : maskedEnvFiles(located, config, policy, model),
    },
    loadSeconds: Math.max(LOAD_SECONDS, timeoutSeconds),
    redact,
    onUnlistedServer: options.onUnlistedServer,
    answerAtLoad: (request) => {
      if (request.kind === "real_model") return { error: "No real model is called while the graph is imported." };
      if (request.kind === "effect") return answerEffectAtLoad(policy, request.body, request.id);
      if (request.kind !== "tool") return { text: "", calls: [] };
      return { run: "stand_in", value: standInResult({ fixture: NO_FIXTURE, policy }, request.body.tool, 0).value };
    },
  };
  const isLazy = !isolate && (options.jobs ?? Infinity) <= FEW_JOBS;
  const started = Array.from({ length: isLazy ? 1 : workers }, () => new Worker(workerOptions));
  const pool = new Pool(started, {
    size: workers,
    signal: options.signal,
    isolate,
    growAfterMs: isLazy ? GROW_AFTER_MS : undefined,
    start: () => new Worker(workerOptions),
    isAlive: ({ alive }) => alive,
    stop: (worker) => worker.stop(),
  });
  const graph = await (started[0] as Worker).loaded;
  if ("status" in graph) {
    pool.close();
    throw new LoadError(graph, location, options);
  }
  return {
    graph,
    close: pool.close,
    ...(sandbox && { head: { isolation: "sandbox" } }),
    // A process that failed to load is used like any other: its first turn reports why.
    run: (context, plan) =>
      pool.use(async (worker) => {
        await worker.loaded;
        const result = await worker.workload.record(context, () => runOnce(worker, context, plan));
        if (result.changedModuleState) worker.stop();
        return result;
      }),
  };
}
