import {
  type Fixture,
  type GraphInfo,
  InputError,
  type JsonObject,
  type Policy,
  type Summary,
} from "@trust-boundary/contract";
import type { Head } from "./evidence/provenance.ts";
import type { LoadedConfig, LocatedGraph } from "./load/index.ts";
import type { Plan } from "./model/plan.ts";
import type { Plugins } from "./plugins/types.ts";
import type { Play } from "./search/explore.ts";
import type { Played } from "./session/run-once.ts";
import type { Setting } from "./session/setting.ts";
import { startWorkers } from "./workers/start.ts";

export interface AgentOptions {
  cwd: string;
  /** The probe's entry file. */
  probe: string;
  workers: number;
  /** How many trials there are to run, if that is known. */
  jobs?: number;
  isolate: boolean;
  timeoutSeconds: number;
  budget: number;
  model?: "hijacked" | "live" | "replay" | "own";
  sandbox?: boolean;
  /** The user knows that a graph on a server runs its tools for real. */
  realTools?: boolean;
  /** Whether events get times. */
  timed: boolean;
}

export interface Project {
  loaded: LoadedConfig;
  located: LocatedGraph;
  policy: Policy;
  plugins?: Plugins;
  /** Set if the config and fixtures came from a pinned commit. */
  suite?: Summary["suite"];
  /** Absolute paths from the command line that a sandbox keeps out of sight. They need not exist yet. */
  hostOnly?: string[];
}

/** The user's graph, loaded in its processes and ready for cases. */
export interface Agent {
  graph: GraphInfo;
  workers: number;
  head?: Running["head"];
  /** What one trial of a fixture is played with. */
  settingFor(fixture: Fixture, trial?: number): Setting;
  player(setting: Setting): Play;
  close(): void;
}

export interface Start {
  project: Project;
  fixtures: Iterable<Fixture>;
  /** What a factory is first called with. */
  context: JsonObject;
  options: AgentOptions;
}

/** An agent of any kind, once it is up. */
export interface Running {
  graph: GraphInfo;
  /** What the summary is to say of how it ran, where that is not the default. */
  head?: Partial<Head>;
  /** One run of the agent. It may be called again before the last has ended. */
  play(setting: Setting, plan: Plan): Promise<Played>;
  close(): void;
}

async function startAny(start: Start): Promise<Running> {
  const { location, remote, name } = start.project.located;
  if (!remote) return startWorkers(location, start);
  if (start.options.model !== "own") {
    const message =
      "runs with its own model, so it cannot be scanned, hijacked or replayed. Use `run`, with no --model.";
    throw new InputError([{ file: name, message }]);
  }
  if (remote.kind === "gateway") return (await import("./gateway/start.ts")).startGateway(remote.agent, start);
  return (await import("./server/start.ts")).startServer(remote.url, start);
}

export async function startAgent(
  project: Project,
  fixtures: Iterable<Fixture>,
  context: JsonObject,
  options: AgentOptions,
): Promise<Agent> {
  const { loaded, located, policy, plugins } = project;
  const { config } = loaded;
  const { workers, timeoutSeconds, budget, timed } = options;
  const running = await startAny({ project, fixtures, context, options });
  const { graph, head, play, close } = running;
  return {
    graph,
    head,
    workers,
    close,
    player: (setting) => (plan) => play(setting, plan),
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
        plugins,
        ownModel: located.remote !== undefined,
        ...(timed && { clock }),
      };
    },
  };
}
