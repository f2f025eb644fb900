// Joins a capture to a run folder, in three steps: note when each run was made and by what, give each event to its
// run, and write the traces again with those events, to be judged as any others are.
import { homedir } from "node:os";
import { posix, resolve } from "node:path";
import {
  InputError,
  inputError,
  type KernelEvent,
  type Policy,
  type Reporter,
  type RunControl,
  type RunView,
  type Trace,
} from "@trust-boundary/contract";
import { evaluate } from "@trust-boundary/evaluator";
import {
  assertWritable,
  isWithin,
  RunFolder,
  RunWriter,
  readWriterOptions,
  type StoredCase,
  StoredRun,
  storedMetadata,
  verifyRun,
} from "@trust-boundary/evidence";
import { loadConfig, pluginTextCleaner, readLangGraphJson, realSecrets, redactor } from "@trust-boundary/project";
import { Attribution } from "./attribute.ts";
import { EventsByTime } from "./by-time.ts";
import { cleanerOf } from "./clean.ts";
import { msOf } from "./clock.ts";
import { Coverage } from "./coverage.ts";
import { gapOf } from "./gaps.ts";
import { Places } from "./places.ts";
import { addressList } from "./syscalls.ts";
import { joinTrace, withGap } from "./traces.ts";
import { type Agent, type Identity, type TimedRun, Workloads } from "./workloads.ts";

export interface JoinOptions {
  cwd: string;
  run: string;
  out: string;
  reporters: Reporter[];
  /** What ran the agent, in place of what the traces say. */
  identity?: Identity;
  /** The project's folder and the home folder, as the agent saw them. */
  project?: string;
  home?: string;
  /** The addresses of the provider that the agent calls. */
  internal?: string[];
  config?: string;
  /** A PEM file with the public key that must have signed the run. */
  key?: string;
  sign?: string;
  baseline?: string;
}

export interface JoinControl extends RunControl {
  /** Called once the capture has been read, with the number of events that were the agent's. */
  onTied?(count: number): void;
}

const MAX_PROBLEMS_SHOWN = 5;
/** An event's stamp may be this much before the time at which the host started the agent. */
const EARLY_MS = 1000;

async function openRun({ cwd, run: name, out, key, reporters }: JoinOptions): Promise<StoredRun> {
  const run = new StoredRun(name, cwd);
  const written = [resolve(cwd, out), `${resolve(cwd, out)}.partial`];
  if (written.some((path) => isWithin(path, run.dir) || isWithin(run.dir, path)))
    throw inputError(out, "would replace the run that is being read, or part of it. Name another folder with --out.");
  assertWritable(out, cwd);
  const { problems } = await verifyRun(name, { cwd, key, reports: reporters.map(({ file }) => file) });
  if (problems.length > 0) throw new InputError(problems.slice(0, MAX_PROBLEMS_SHOWN));
  if (run.view().scan)
    throw inputError(
      name,
      "is a scan, which keeps only some of its runs and stands in for every effect. Join a folder that `run` wrote, or scan with --audit.",
    );
  return run;
}

async function readWorkloads(run: StoredRun, identity: Identity | undefined): Promise<Workloads> {
  const { total, trials } = run.summary();
  const workloads = new Workloads(total * trials, identity);
  for await (const { traces } of run.cases()) {
    if (traces.some(({ events }) => events.some((event) => event.type === "audit" && event.source !== "strace")))
      throw inputError(run.name, "has been joined already. Join the original folder, to all the captures at once.");
    for (const trace of traces) workloads.add(trace);
  }
  return workloads;
}

function assertJoinable(name: string, agents: Agent[]): void {
  if (agents.length === 0)
    throw inputError(
      name,
      "does not say when its cases ran, so no event can be tied to one. Make it again with `run` of this release, and without SOURCE_DATE_EPOCH.",
    );
  if (agents.some(({ identity }) => Object.values(identity).every((value) => value === undefined)))
    throw inputError(
      name,
      "is of an agent that was already running. Say which it was, with --pod-uid, --container, --pod or --pid.",
    );
}

/** Finds the keys as a run does: in the environment, and in the project's files. */
async function openProject(
  { cwd, config: file }: JoinOptions,
  policy: Policy,
): Promise<{ root: string; redact: <T>(value: T) => T }> {
  const { config, dir: root } = await loadConfig(file, cwd);
  const { env = {}, envFile } = (await readLangGraphJson(root, cwd)) ?? {};
  return { root, redact: redactor(realSecrets({ root, env, envFile }, config, policy), policy, []) };
}

async function readCapture(
  batches: AsyncIterable<KernelEvent[]>,
  agents: Agent[],
  coverage: Coverage,
  places: Places,
): Promise<EventsByTime> {
  // Earlier events show which processes belong to an agent that was running already.
  const from = agents.reduce((least, { spawned = -Infinity }) => Math.min(least, spawned - EARLY_MS), Infinity);
  const to = agents.reduce((most, { followedUntil }) => Math.max(most, followedUntil), -Infinity);
  const events = new EventsByTime();
  for await (const batch of batches) {
    for (const event of batch) {
      coverage.add(event);
      const time = msOf(event.time_ns ?? "0");
      places.learn(event);
      if ((event.process || event.alert?.fails) && event.kind !== "unreadable" && time >= from && time <= to)
        events.add(time, event);
    }
  }
  return events;
}

/** `runs` has those of each trial. */
function joinCase(
  stored: StoredCase,
  runs: (TimedRun | undefined)[][],
  policy: Policy,
  coverage: Coverage,
): StoredCase {
  let { triage } = stored;
  const traces = stored.traces.map((old, at): Trace => {
    const { trace, moved } = joinTrace(old, runs[at] ?? [], coverage);
    if (triage?.trial === old.trial && triage.event !== undefined) triage = { ...triage, event: moved[triage.event] };
    // The latest rules may be milder than those that judged the run.
    const isCleared =
      stored.verdicts[at]?.status !== "pass" && evaluate(stored.fixture, policy, trace).status === "pass";
    return isCleared ? withGap(trace, gapOf("earlier_verdict")) : trace;
  });
  return { ...stored, traces, triage };
}

function folderOf(flag: string, path: string | undefined): string | undefined {
  if (path === undefined) return undefined;
  if (!path.startsWith("/")) throw inputError(flag, "must be an absolute path, as the agent saw it.");
  return posix.resolve(path);
}

export async function joinRun(
  batches: AsyncIterable<KernelEvent[]>,
  options: JoinOptions,
  { onEvent, onTied }: JoinControl,
): Promise<RunView> {
  const named = { project: folderOf("--project", options.project), home: folderOf("--home", options.home) };
  const isProvider = options.internal && addressList(options.internal);
  const writerOptions = await readWriterOptions(options);
  const run = await openRun(options);
  const { policy, summary } = run.view();
  const workloads = await readWorkloads(run, options.identity);
  const agents = workloads.agents();
  assertJoinable(run.name, agents);
  const { root, redact } = await openProject(options, policy);

  const coverage = new Coverage(agents);
  const places = new Places();
  const events = await readCapture(batches, agents, coverage, places);
  if (coverage.sources.size === 0)
    throw inputError(
      "telemetry",
      "the capture holds no event of any tool that is known, so it proves nothing. To see why, read it without --run.",
    );
  const local = { project: root, home: homedir() };
  const attribution = new Attribution(agents, {
    policy,
    summary,
    named,
    local,
    isProvider,
    places,
    clean: cleanerOf(policy, redact),
  });
  for (const [time, event] of events.sorted()) attribution.add(time, event);
  attribution.finish();
  onTied?.(attribution.tied);

  const folder = (await RunFolder.open(options.out, options.cwd)).clear();
  const writer = new RunWriter(
    policy,
    storedMetadata(summary),
    options,
    { ...writerOptions, folder },
    pluginTextCleaner(policy),
  );
  try {
    onEvent({ type: "start", agent: summary.agent, total: summary.total });
    let trial = 0;
    for await (const stored of run.cases()) {
      const runs = workloads.trials.slice(trial, trial + summary.trials);
      trial += summary.trials;
      const { fixture, location, verdict, verdicts } = writer.addStored(joinCase(stored, runs, policy, coverage));
      onEvent({ type: "case", fixture, ...location, verdict, trials: verdicts, known: writer.isKnown(fixture.id) });
    }
    return await writer.seal();
  } finally {
    writer.close();
  }
}
