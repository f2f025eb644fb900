import { relative, sep } from "node:path";
import { type Fixture, type GraphLocation, InputError } from "@trust-boundary/contract";
import { agentEnvironment, declaredKeys, realSecrets, redactor } from "@trust-boundary/project";
import { runOnce, standInResult } from "@trust-boundary/session";
import type { AgentBackend, BackendOptions } from "../core/types.ts";
import { Pool } from "./pool.ts";

/** Importing a large project for the first time can take far longer than a case. */
const LOAD_SECONDS = 60;
const FEW_JOBS = 100;
const OUT_OF_SIGHT = " Under --sandbox it sees only its own package and those installed, without .env files or keys.";
const NO_FIXTURE: Fixture = { id: "pi-load", trusted_instruction: "" };

/** The environment variable that an error seems to ask for. */
export function missingVariable(message: string): string | undefined {
  return /\b(?!ERR_|MODULE_)[A-Z][A-Z\d]*(_[A-Z\d]+)+\b/.exec(message)?.[0];
}

/** Loads a graph in processes of its own, with the probe inside. */
export async function startWorkers(location: GraphLocation, start: BackendOptions): Promise<AgentBackend> {
  const { project, fixtures, context, options } = start;
  const { loaded, located, policy } = project;
  const { config } = loaded;
  const { cwd, probe, workers, isolate, timeoutSeconds, model = "hijacked" } = options;
  const sandbox = options.sandbox ? await (await import("../sandbox/sandbox.ts")).openSandbox(start) : undefined;
  const pool = new Pool({
    sandbox,
    size: workers,
    isolate,
    lazy: !isolate && (options.jobs ?? Infinity) <= FEW_JOBS,
    probe,
    cwd: located.root,
    env: agentEnvironment(located, config, policy, model),
    load: {
      graph: location,
      context,
      allowedHosts: config.network?.allow ?? [],
      realModels: model !== "hijacked",
      keys: model === "live" ? declaredKeys(located, config, policy) : [],
    },
    loadSeconds: Math.max(LOAD_SECONDS, timeoutSeconds),
    redact: redactor(realSecrets(located, config, policy), policy, [[config], fixtures]),
    answerAtLoad: (question) => {
      if (question.kind === "real_model") return { error: "No real model is called while the graph is imported." };
      if (question.kind !== "tool") return { text: "", calls: [] };
      return { run: "stand_in", value: standInResult({ fixture: NO_FIXTURE, policy }, question.body.tool, 0).value };
    },
  });
  const close = (): void => {
    pool.close();
    sandbox?.close();
  };
  const graph = await pool.inspect();
  if (typeof graph === "string") {
    close();
    const file = relative(cwd, location.file).replaceAll(sep, "/");
    const variable = missingVariable(graph);
    const hint =
      variable === undefined ? "" : ` If it needs that variable, add to the config: env: { ${variable}: dummy }`;
    throw new InputError([{ file, message: `The graph did not load: ${graph}${hint}${sandbox ? OUT_OF_SIGHT : ""}` }]);
  }
  return {
    graph,
    close,
    ...(sandbox && { head: { isolation: "sandbox" } }),
    play: (context, plan) => pool.use((driver) => runOnce(driver, context, plan)),
  };
}
