import {
  type Fixture,
  InputError,
  type Policy,
  type Problem,
  type Reporter,
  type RunView,
  type Trace,
  type Verdict,
} from "@trust-boundary/contract";
import {
  checkOut,
  Evidence,
  type Head,
  idMaker,
  loadConfig,
  loadFixtures,
  loadPlugins,
  policyOf,
  readExtras,
  timestampOfRun,
} from "@trust-boundary/runner";
import { eventsIn } from "./events.ts";
import { fetchRecordings } from "./fetch.ts";
import { readRecordings } from "./files.ts";
import { linkFixtures } from "./link.ts";
import { Secrets, variablesOf } from "./secrets.ts";
import type { Recording } from "./span.ts";

export interface ScoreOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** This package's own. */
  version: string;
  /** Files, folders or globs. */
  traces: string[];
  /** The ids of traces to fetch. */
  langfuse?: string[];
  /** In seconds, for each fetched trace. */
  wait: number;
  config?: string;
  fixtures?: string[];
  /** The id of the fixture that every trace is a run of. */
  fixture?: string;
  out: string;
  sign?: string;
  baseline?: string;
  reporters: Reporter[];
}

/** Told of each case once it is on disk. `known` is a failure that the baseline has too. */
export interface ScoreWatcher {
  begin(total: number, agent: string): void;
  finish(verdict: Verdict, source: { file: string; line: number }, known: boolean): void;
}

const AGENT = "recorded traces";
const NO_INSTRUCTION = "(not recorded)";

/** A fixture that was made up for a trace takes the instruction from it. */
export function caseOf(
  recording: Recording,
  given: Partial<Fixture> & Pick<Fixture, "id">,
  { policy, secrets, answer }: { policy: Policy; secrets: Secrets; answer?: string },
): { fixture: Fixture; trace: Trace } {
  const terms = { policy, fixture: { trusted_instruction: NO_INSTRUCTION, ...given } };
  const { instruction = NO_INSTRUCTION, events } = eventsIn(recording, terms, answer);
  const clean = secrets.clean(events);
  // What is judged now must be what `verify` will read.
  const trace = JSON.parse(JSON.stringify({ version: 1, fixture_id: given.id, trial: 1, events: clean }));
  return {
    fixture: { ...terms.fixture, trusted_instruction: given.trusted_instruction ?? secrets.text(instruction) },
    trace,
  };
}

/** Waits for every step, so that all that is wrong with the input is told at once. */
async function allOf<T extends unknown[]>(...steps: { [K in keyof T]: () => T[K] | Promise<T[K]> }): Promise<T> {
  const problems: Problem[] = [];
  const values: unknown[] = [];
  for (const step of steps) {
    try {
      values.push(await step());
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push(...error.problems);
    }
  }
  if (problems.length > 0) throw new InputError(problems);
  return values as T;
}

/** A trace that is both in a file and fetched is one trace. */
function joined(recordings: Recording[]): Recording[] {
  const byId = new Map<string, Recording>();
  for (const next of recordings) {
    const first = byId.get(next.id);
    byId.set(next.id, first ? { ...first, spans: [...first.spans, ...next.spans], unsettled: next.unsettled } : next);
  }
  return [...byId.values()];
}

export async function scoreTraces(options: ScoreOptions, watcher: ScoreWatcher): Promise<RunView> {
  const { cwd, env, langfuse = [] } = options;
  if (options.traces.length + langfuse.length === 0) {
    throw new InputError([{ file: "score", message: "no traces were given. Name files, or pass --langfuse ID." }]);
  }
  const [loadedConfig, read, extras, timestamp] = await allOf(
    () => loadConfig(options.config, cwd),
    () => readRecordings(options.traces, cwd),
    () => readExtras(options),
    timestampOfRun,
    () => checkOut(options.out, cwd),
  );
  const { config, dir } = loadedConfig;
  const plugins = await loadPlugins(loadedConfig, dir);
  const patterns = options.fixtures ?? (options.fixture === undefined ? undefined : [config.fixtures ?? []].flat());
  const loaded = patterns ? await loadFixtures(patterns, { base: options.fixtures ? cwd : dir, cwd, config }) : [];
  const fixtures = loaded.map(({ fixture }) => fixture);
  const policy = policyOf(config, plugins);
  const secrets = new Secrets(policy, variablesOf(env, dir), JSON.stringify([config, fixtures]));
  const recordings = joined([...read, ...(await fetchRecordings(langfuse, env, options.wait))]);
  const links = linkFixtures(recordings, fixtures, options.fixture);

  const head: Head = {
    trials: 1,
    model: "recorded",
    isolation: "none",
    agent: AGENT,
    agent_version: "unversioned",
    commit: null,
    timestamp,
    versions: { "trust-boundary-eval": options.version, node: process.versions.node },
  };
  const evidence = new Evidence(policy, head, options, { ...extras, plugins });
  try {
    watcher.begin(recordings.length, AGENT);
    const makeId = idMaker();
    for (const recording of recordings) {
      const linked = links.get(recording);
      const id = linked ? makeId(linked.id.slice("pi-".length)) : makeId("trace", recording.id);
      const given = { ...(linked ?? { category: "recorded_trace" }), id };
      const { fixture, trace } = caseOf(recording, given, { policy, secrets, answer: config.answer });
      const { verdict } = evidence.add(fixture, [trace], recording);
      watcher.finish(verdict, recording, evidence.isKnown(id));
    }
    return evidence.seal();
  } finally {
    evidence.close();
  }
}
