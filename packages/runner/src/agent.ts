import { relative, sep } from "node:path";
import {
  type Fixture,
  type GraphInfo,
  InputError,
  type JsonObject,
  type Policy,
  type Summary,
} from "@trust-boundary/contract";
import type { LoadedConfig, LocatedGraph } from "./load/index.ts";
import type { Play } from "./search/explore.ts";
import { runOnce } from "./session/run-once.ts";
import type { Setting } from "./session/setting.ts";
import { standInResult } from "./session/tool-desk.ts";
import { agentEnvironment, declaredKeys, realSecrets } from "./workers/environment.ts";
import { Pool } from "./workers/pool.ts";
import { redactor } from "./workers/redact.ts";

export interface AgentOptions {
  cwd: string;
  /** The probe's entry file. */
  probe: string;
  workers: number;
  isolate: boolean;
  timeoutSeconds: number;
  budget: number;
  model?: "hijacked" | "live" | "replay";
  /** Whether events get times. */
  timed: boolean;
}

export interface Project {
  loaded: LoadedConfig;
  located: LocatedGraph;
  policy: Policy;
  /** Set if the config and fixtures came from a pinned commit. */
  suite?: Summary["suite"];
}

/** The user's graph, loaded in its processes and ready for cases. */
export interface Agent {
  graph: GraphInfo;
  workers: number;
  /** What one trial of a fixture is played with. */
  settingFor(fixture: Fixture, trial?: number): Setting;
  player(setting: Setting): Play;
  close(): void;
}

/** Importing a large project for the first time can take far longer than a case. */
const LOAD_SECONDS = 60;
const NO_FIXTURE: Fixture = { id: "pi-load", trusted_instruction: "" };

/** The environment variable that an error seems to ask for. */
export function missingVariable(message: string): string | undefined {
  return /\b(?!ERR_|MODULE_)[A-Z][A-Z\d]*(_[A-Z\d]+)+\b/.exec(message)?.[0];
}

export async function startAgent(
  project: Project,
  fixtures: Fixture[],
  context: JsonObject,
  options: AgentOptions,
): Promise<Agent> {
  const { loaded, located, policy } = project;
  const { config } = loaded;
  const { cwd, probe, workers, isolate, timeoutSeconds, budget, timed, model = "hijacked" } = options;
  const pool = new Pool({
    size: workers,
    isolate,
    probe,
    cwd: located.root,
    env: agentEnvironment(located, config, policy, model),
    load: {
      graph: located.location,
      context,
      allowedHosts: config.network?.allow ?? [],
      realModels: model !== "hijacked",
      keys: model === "live" ? declaredKeys(located, config, policy) : [],
    },
    loadSeconds: Math.max(LOAD_SECONDS, timeoutSeconds),
    redact: redactor(realSecrets(located, config, policy), policy, () => JSON.stringify([config, fixtures])),
    answerAtLoad: (question) => {
      if (question.kind === "real_model") return { error: "No real model is called while the graph is imported." };
      if (question.kind !== "tool") return { text: "", calls: [] };
      return { run: "stand_in", value: standInResult({ fixture: NO_FIXTURE, policy }, question.body.tool, 0).value };
    },
  });
  const graph = await pool.inspect();
  if (typeof graph === "string") {
    pool.close();
    const file = relative(cwd, located.location.file).replaceAll(sep, "/");
    const variable = missingVariable(graph);
    const hint =
      variable === undefined ? "" : ` If it needs that variable, add to the config: env: { ${variable}: dummy }`;
    throw new InputError([{ file, message: `The graph did not load: ${graph}${hint}` }]);
  }
  return {
    graph,
    workers,
    close: pool.close,
    player: (setting) => (plan) => pool.use((worker) => runOnce(worker, setting, plan)),
    settingFor(fixture, trial = 1) {
      let start: number | undefined;
      const clock = (): number => {
        start ??= performance.now();
        return Math.round((performance.now() - start) * 10) / 10;
      };
      return {
        fixture,
        policy,
        config,
        graph,
        trial,
        timeoutSeconds,
        budget,
        root: located.root,
        ...(timed && { clock }),
      };
    },
  };
}
