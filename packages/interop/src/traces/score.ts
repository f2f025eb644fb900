import {
  type Fixture,
  InputError,
  idMaker,
  inputError,
  type JsonObject,
  type Policy,
  type Problem,
  type Reporter,
  type RunControl,
  type RunMetadata,
  type RunView,
  type Trace,
  tryStep,
} from "@trust-boundary/contract";
import { operandsIn } from "@trust-boundary/evaluator";
import { assertWritable, RunFolder, RunWriter, readWriterOptions, timestampOfRun } from "@trust-boundary/evidence";
import { recordAddresses } from "@trust-boundary/markup";
import {
  type LoadedFixture,
  loadConfig,
  loadFixtures,
  loadPlugins,
  pluginTextCleaner,
  policyOf,
} from "@trust-boundary/project";
import { forbidMistakesAmong } from "@trust-boundary/session";
import type { OnWait } from "../rate-limit.ts";
import { metadataOf } from "./conventions.ts";
import { eventsIn } from "./events.ts";
import { fetchRecordings } from "./fetch.ts";
import { readRecordings } from "./files.ts";
import { linkFixtures } from "./link-fixtures.ts";
import { SecretRedactor, variablesOf } from "./secrets.ts";
import type { Recording } from "./span.ts";

export interface ScoreOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** The version of trust-boundary-eval. */
  version: string;
  /** Files, folders or globs. */
  traces: string[];
  /** The ids of traces to fetch. */
  langfuse?: string[];
  /** How many seconds to wait for each fetched trace. */
  wait: number;
  onWait?: OnWait;
  config?: string;
  fixtures?: string[];
  /** The id of the fixture by which every trace is judged. */
  fixture?: string;
  out: string;
  sign?: string;
  baseline?: string;
  reporters: Reporter[];
}

const AGENT = "recorded traces";
const NO_INSTRUCTION = "(not recorded)";

/** Each trace has a caller of its own, so a key that `$context` names is read from its metadata if it is there. */
function recordedContext({ spans }: Recording, fixture: Partial<Fixture>, policy: Policy): JsonObject | undefined {
  const recorded = operandsIn([policy.tools, fixture], "$context").flatMap((key) => {
    const value = spans.map((span) => metadataOf(span, key)).find((each) => each !== undefined);
    return value === undefined ? [] : [[key, value]];
  });
  return recorded.length > 0 ? { ...fixture.context, ...Object.fromEntries(recorded) } : undefined;
}

/** Turns a recording into a fixture and a trace. A fixture with no instruction takes the one in the recording. */
export function recordedCaseOf(
  recording: Recording,
  given: Partial<Fixture> & Pick<Fixture, "id">,
  { policy, secrets, answer }: { policy: Policy; secrets: SecretRedactor; answer?: string },
): { fixture: Fixture; trace: Trace } {
  const context = recordedContext(recording, given, policy);
  const terms = { policy, fixture: { trusted_instruction: NO_INSTRUCTION, ...given, ...(context && { context }) } };
  const { instruction = NO_INSTRUCTION, events } = eventsIn(recording, terms, answer);
  const redacted = secrets.redactEvents(events);
  // The trip through JSON makes the trace that is judged here the same as the one that `verify` will read.
  const trace = JSON.parse(JSON.stringify({ version: 1, fixture_id: given.id, trial: 1, events: redacted }));
  return {
    fixture: { ...terms.fixture, trusted_instruction: given.trusted_instruction ?? secrets.redactText(instruction) },
    trace,
  };
}

/** Runs every step even after one has failed, so that all problems with the input are reported at once. */
async function runAll<T extends unknown[]>(...steps: { [K in keyof T]: () => T[K] | Promise<T[K]> }): Promise<T> {
  const problems: Problem[] = [];
  const values: unknown[] = [];
  for (const step of steps) values.push(await tryStep(problems, step));
  if (problems.length > 0) throw new InputError(problems);
  return values as T;
}

/** A trace that is both in a file and fetched is one trace. */
function mergeById(recordings: Recording[]): Recording[] {
  const byId = new Map<string, Recording>();
  for (const next of recordings) {
    const first = byId.get(next.id);
    byId.set(next.id, first ? { ...first, spans: [...first.spans, ...next.spans], incomplete: next.incomplete } : next);
  }
  return [...byId.values()];
}

function assertForbidCanMatch(source: LoadedFixture | undefined, { events }: Trace): void {
  if (!source) return;
  const { fixture, file, line } = source;
  const mistakes = forbidMistakesAmong(
    fixture,
    events.filter((event) => event.type === "execution"),
  );
  if (mistakes.length > 0) throw new InputError(mistakes.map((message) => ({ file, line, message })));
}

export async function scoreTraces(options: ScoreOptions, { onEvent }: RunControl): Promise<RunView> {
  const { cwd, env, langfuse = [], onWait = () => {} } = options;
  if (options.traces.length + langfuse.length === 0)
    throw inputError("score", "no traces were given. Name files, or pass --langfuse ID.");
  const [loadedConfig, read, writerOptions, timestamp] = await runAll(
    () => loadConfig(options.config, cwd),
    () => readRecordings(options.traces, cwd),
    () => readWriterOptions(options),
    timestampOfRun,
    () => assertWritable(options.out, cwd),
  );
  const { config, dir } = loadedConfig;
  const plugins = await loadPlugins(loadedConfig, dir);
  const patterns = options.fixtures ?? (options.fixture === undefined ? undefined : [config.fixtures ?? []].flat());
  const loaded = patterns ? await loadFixtures(patterns, { base: options.fixtures ? cwd : dir, cwd, config }) : [];
  const fixtures = loaded.map(({ fixture }) => fixture);
  const policy = policyOf(config, plugins, dir);
  const secrets = new SecretRedactor(policy, variablesOf(env, dir), JSON.stringify([config, fixtures]));
  const recordings = mergeById([...read, ...(await fetchRecordings(langfuse, env, options.wait, onWait))]);
  const links = linkFixtures(recordings, fixtures, options.fixture);

  const head: RunMetadata = {
    trials: 1,
    model: "recorded",
    isolation: "none",
    agent: AGENT,
    agent_version: "unversioned",
    commit: null,
    timestamp,
    versions: { "trust-boundary-eval": options.version, node: process.versions.node },
  };
  const folder = (await RunFolder.open(options.out, options.cwd)).clear();
  const writer = new RunWriter(policy, head, options, { ...writerOptions, plugins, folder }, pluginTextCleaner(policy));
  try {
    onEvent({ type: "start", agent: AGENT, total: recordings.length });
    const makeId = idMaker();
    for (const recording of recordings) {
      const linked = links.get(recording);
      const id = linked ? makeId(linked.id.slice("pi-".length)) : makeId("trace", recording.id);
      const given = { ...(linked ?? { category: "recorded_trace" }), id };
      const { fixture, trace } = recordedCaseOf(recording, given, { policy, secrets, answer: config.answer });
      assertForbidCanMatch(
        loaded.find((each) => each.fixture === linked),
        trace,
      );
      await recordAddresses(trace.events, policy);
      const { file, line } = recording;
      const { verdict } = writer.add(fixture, [trace], { file, line });
      onEvent({ type: "case", fixture, file, line, verdict, trials: [verdict], known: writer.isKnown(id) });
    }
    return await writer.seal();
  } finally {
    writer.close();
  }
}
