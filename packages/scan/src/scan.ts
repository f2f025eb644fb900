import { InputError, type RunView, type Scan, type ScanPath } from "@trust-boundary/contract";
import {
  agentOptionsOf,
  type CommonOptions,
  configProblems,
  Evidence,
  headOf,
  idMaker,
  openProject,
  type Project,
  type Setting,
  startAgent,
  toolsKnown,
} from "@trust-boundary/runner";
import pMap, { pMapIterable } from "p-map";
import { stringify } from "yaml";
import { discover } from "./discovery.ts";
import { breakdownIn } from "./doubts/breakdowns.ts";
import { Experience } from "./experience.ts";
import { guardAdvice } from "./guard-advice.ts";
import { labelOf, sinksOf, sourcesOf } from "./matrix.ts";
import { type Settled, settlePath } from "./path.ts";
import { routesFrom } from "./routes.ts";
import { fixtureFor, Stage } from "./stage.ts";

export interface ScanWatcher {
  begin(agent: string): void;
  progress(text: string): void;
}

export type Scanned = RunView & { scan: Scan };

/** Up to this many paths, each is searched in full, whatever the others showed. */
const SMALL_MATRIX = 30;

/** The config's line for a path's sink or, failing that, for its source. */
function placeOf(
  { loaded: { config, file, lineOf }, located }: Project,
  { source, sink }: ScanPath,
): { file: string; line: number } {
  if (file === undefined) return { file: located.location?.file ?? located.name, line: 1 };
  const lineFor = (name: string): number | undefined => {
    const tool = config.tools?.findIndex((listed) => listed.name === name) ?? -1;
    return tool >= 0 ? lineOf(["tools", tool, "name"]) : name.startsWith("secret:") ? lineOf(["secrets"]) : undefined;
  };
  return { file, line: lineFor(sink) ?? lineFor(source) ?? 1 };
}

function whyEmpty(setting: Setting, hasTools: boolean, hasSources: boolean): string {
  if (!hasTools) return "No tools were found, so there was nothing to scan.";
  if (hasSources) return "No tool is high and no secret is declared, so there was nothing to scan for.";
  const input = setting.graph.inputKeys?.includes("messages")
    ? '{ messages: [{ role: user, content: "{{content}}" }] }'
    : '{ <key>: "{{content}}" }';
  return `No tool is untrusted, so there was nothing to scan from. If outsiders write the input, add to the config: input: ${input}`;
}

async function scanPaths(
  stage: Stage,
  keep: (settled: Settled) => void,
  report: (phase: string) => void,
): Promise<Pick<Scan, "paths" | "note">> {
  const setting = stage.settingFor(fixtureFor(undefined));
  const concurrency = stage.agent.workers * 2;
  report("Exploring");
  const discovered = await discover(stage, setting);
  const first = sourcesOf(setting, discovered.runs);
  report(`Following ${first.length} sources`);
  const all = await pMap(first, (source) => routesFrom(stage, source, discovered.runs), { concurrency });
  const routeRuns = all.flatMap(({ runs }) => runs);
  const everything = [...discovered.runs, ...routeRuns];
  // A source that shows only once a model is fooled has no honest way to it, and is reported as unread.
  for (const source of sourcesOf(setting, everything).filter(
    ({ name }) => !first.some((known) => known.name === name),
  )) {
    all.push(await routesFrom(stage, source, []));
  }
  const sinks = sinksOf(setting, discovered.runs, routeRuns);
  if (all.length === 0 || sinks.length === 0) {
    const broke = breakdownIn(setting, discovered.runs);
    const why = whyEmpty(setting, toolsKnown(setting, everything).length > 0, all.length > 0);
    return { paths: [], note: broke ? `${why} ${broke.reason} To settle it: ${broke.config}` : why };
  }

  const paths: ScanPath[] = [];
  const idOf = idMaker();
  const columns = sinks.map((sink) => ({ sink, experience: new Experience() }));
  const isSmall = all.length * sinks.length <= SMALL_MATRIX;
  for (const routes of all) {
    const settle = async ({ sink, experience }: (typeof columns)[number]): Promise<Settled> => {
      const precedents = isSmall ? new Set<string>() : experience.precedents;
      const settled = await settlePath(stage, {
        id: idOf("scan", routes.source.name, "to", labelOf(sink)),
        routes,
        sink,
        discovered,
        everything,
        precedents,
        winners: experience.winners,
      });
      experience.learn(settled.path, settled.assault);
      return settled;
    };
    for await (const settled of pMapIterable(columns, settle, { concurrency, backpressure: Infinity })) {
      keep(settled);
      report(`${paths.push(settled.path)} of ${all.length * sinks.length} paths`);
    }
  }
  return { paths };
}

export async function scan(options: CommonOptions, watcher: ScanWatcher): Promise<Scanned> {
  const { project, extras } = await openProject(options, async () => undefined);
  const { config } = project.loaded;
  const agentOptions = agentOptionsOf(options, Infinity);
  const [role] = config.roles ?? [];
  const agent = await startAgent(project, [], { ...(role && { role: role.name }), ...config.context }, agentOptions);
  let opened: Evidence | undefined;
  try {
    const problems = configProblems(project.loaded, agent.graph);
    if (problems.length > 0) throw new InputError(problems);
    const evidence = new Evidence(project.policy, headOf(project, agent, { ...options, trials: 1 }), options, extras);
    opened = evidence;
    watcher.begin(project.located.name);
    let phase = "";
    const stage = new Stage(agent, (runs) => watcher.progress(`${phase}, ${runs} runs`));
    const keep = ({ path, fixture, trace }: Settled): void => {
      if (path.fixture)
        evidence.write({ [path.fixture]: stringify([fixture], { aliasDuplicateObjects: false, lineWidth: 0 }) });
      evidence.add(fixture, [trace], placeOf(project, path));
    };
    const found = await scanPaths(stage, keep, (text) => {
      phase = text;
    });
    const result: Scan = JSON.parse(
      JSON.stringify({
        version: 1,
        budget: options.budget,
        runs: stage.runs,
        ...found,
        advice: guardAdvice(agent.graph, project.loaded.file, found.paths),
      }),
    );
    return { ...evidence.seal(result), scan: result };
  } finally {
    agent.close();
    opened?.close();
  }
}
