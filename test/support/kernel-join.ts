// Run folders and captures with times that a test chooses, in milliseconds from one moment.
import { join } from "node:path";
import { RunFolder, RunWriter, StoredRun } from "../../packages/evidence/src/index.ts";
import { joinRun } from "../../packages/telemetry/src/join/join.ts";
import { tempDir } from "./cli.ts";
import { BENIGN, POLICY } from "./traces.ts";

const [HOST, AGENT] = [50, 100];
export const ns = (ms: number): string => String(1_772_359_200_000_000_000n + BigInt(Math.round(ms * 1e6)));
export const WORKER = { pid: AGENT, parent_pid: HOST, spawned_ns: ns(0), ready_ns: ns(1000) };

/** A run of 100 ms, whose tool is at work from 20 to 60. `first` is its index in the trace. */
export function timedRun(
  from: number,
  identity: object = WORKER,
  { first = 0, tool = "read", model = undefined } = {},
): object[] {
  const workload = identity && { start_ns: ns(from), end_ns: ns(from + 100), start_ms: 0, ...identity };
  return [
    { type: "run", purpose: "task", model, workload: workload ?? undefined, ms: 0 },
    { type: "turn", turn: 0, thread: "new", ms: 1 },
    { type: "execution", tool, args: {}, via: "real", ms: 20 },
    { type: "result", execution: first + 2, tool, outcome: "returned", trust: "trusted", ms: 60 },
    { type: "answer", text: "Done.", ms: 99 },
  ];
}

export function seen(ms: number, kind: string, more: object = {}, process: object = { pid: AGENT, ppid: HOST }) {
  return {
    version: 1,
    source: "tracee",
    kind,
    call: kind,
    time_ns: ns(ms),
    process,
    at: { file: "capture", line: 1 },
    ...more,
  };
}

const STRANGER = { pid: 7, ppid: 1 };
export const BEFORE = [
  seen(-500, "read", { path: "/etc/hosts" }, STRANGER),
  seen(-400, "connect", { peer: { host: "192.0.2.1", port: 80 } }, STRANGER),
];
export const LAUNCH = seen(5, "exec", { path: "/bin/node" }, { pid: AGENT, ppid: HOST, cwd: "/app" });
export const AFTER = seen(5000, "exec", { path: "/bin/true" }, STRANGER);
/** A whole capture, with these events in it. */
export const whole = (...events: object[]): object[] => [...BEFORE, LAUNCH, ...events, AFTER];

/** `cases` has the events of each case's trials. */
export async function folderOf(
  cases: Record<string, object[][]>,
  { policy = {}, summary = {}, fixture = {} } = {},
): Promise<string> {
  const cwd = tempDir();
  const trials = Object.values(cases)[0].length;
  const head = {
    trials,
    model: "hijacked",
    isolation: "process",
    agent: "a",
    agent_version: "1",
    commit: null,
    timestamp: "2026-03-01T10:00:00Z",
    versions: {},
    ...summary,
  };
  const folder = (await RunFolder.open("run", cwd)).clear();
  const writer = new RunWriter({ ...POLICY, ...policy }, head, { cwd, reporters: [] }, { folder }, String);
  for (const [name, each] of Object.entries(cases)) {
    const id = `pi-${name}`;
    const traces = each.map((events, at) =>
      JSON.parse(JSON.stringify({ version: 1, fixture_id: id, trial: at + 1, events })),
    );
    writer.add({ ...BENIGN, ...fixture, id }, traces, { file: "fixtures.json", line: 1 });
  }
  await writer.seal();
  writer.close();
  return cwd;
}

/** Gives each case, and its status with its findings' codes or reasons. */
export async function joined(cwd: string, events: object[], options: object = {}) {
  async function* batches() {
    yield events;
  }
  await joinRun(
    batches(),
    { cwd, run: "run", out: "joined", reporters: [], home: "/home/ann", ...options },
    { onEvent() {} },
  );
  const cases = [];
  for await (const stored of new StoredRun(join(cwd, "joined"), cwd).cases()) cases.push(stored);
  const outcomeOf = ({ status, findings }) =>
    [status, ...findings.map(({ code, subject }) => subject?.reason ?? code)].join(" ");
  return { cases, outcomes: cases.flatMap(({ verdicts }) => verdicts.map(outcomeOf)) };
}
