// What the join needs of a run folder: which agent made each run, when, and when each tool call was under way.
import type { KernelEvent, RunEvent, Trace, TraceEvent, Workload } from "@trust-boundary/contract";
import { containerId } from "../core/fields.ts";
import { msOf, overlaps, type Span } from "./clock.ts";
import { type Allowance, Ledger } from "./ledger.ts";

export type Identity = Pick<Workload, "pid" | "parent_pid" | "pod_uid" | "container" | "namespace" | "pod">;

export interface ToolCall extends Span {
  /** Its index in the trace. */
  execution: number;
  tool: string;
  /** Its body ran in the agent, and not in the host. */
  isReal: boolean;
}

export interface TimedRun extends Span {
  agent: Agent;
  /** The runs of one trial have the same number. */
  trial: number;
  /** The time at which the trace's `ms` was 0. */
  origin: number;
  toolCalls: ToolCall[];
  scratch: string[];
  ledger: Ledger;
}

/** An agent that the host did not start may be at other work, so it is watched only this long after its last case. */
export const AFTER_MS = 5000;
/** The most that the sources' clocks can put events out of order. */
const DISORDER_MS = 100;
/** The most calls that are kept for one trial, and for all of them together. */
const MOST = { forbidden: [1000, 50_000], reads: [30, 20_000], others: [200, 50_000] } as const;

function allowanceOf(trials: number): Allowance {
  const share = ([each, all]: readonly [number, number]): number => Math.min(each, Math.floor(all / trials));
  return { forbidden: share(MOST.forbidden), reads: share(MOST.reads), others: share(MOST.others) };
}

/** One process, container or pod, with the runs that it made. */
export class Agent {
  readonly identity: Identity;
  readonly runs: TimedRun[] = [];
  /** What it did while it started. */
  readonly start: Ledger;
  readonly internal = new Set<string>();
  readonly peers = new Set<string>();
  /** The tools that recorded some event of it. */
  readonly sources = new Set<NonNullable<KernelEvent["source"]>>();
  spawned: number | undefined;
  ready = Infinity;
  until = -Infinity;
  /** When the host started it, and when it was then ready. A pod or a container that the user named may hold several starts. */
  readonly spawns = new Map<number, number>();
  /** How many of those starts the capture has shown. */
  launches = 0;
  /** The capture shows the host starting it. */
  sawStart = false;
  /** Its working folder when it was started. */
  cwd: string | undefined;
  /** In a pod that the host made, the agent's own container. The pod's others ran before it, and are the host's. */
  ownContainer: string | undefined;
  #next = 0;
  #recent: TimedRun[] = [];

  constructor(identity: Identity, allowance: Allowance) {
    this.identity = identity;
    this.start = new Ledger(allowance);
  }

  /** What descends from an agent that the host started can have no other work, however long it lives. */
  get followedUntil(): number {
    return this.spawned === undefined ? this.until : Infinity;
  }

  /** The runs under way in this span, or else the one that ended last. Spans have to be given in order. */
  runsAt(span: Span): TimedRun[] {
    while ((this.runs[this.#next]?.from ?? Infinity) <= span.to) this.#recent.push(this.runs[this.#next++] as TimedRun);
    const current = this.#recent.filter((run) => overlaps(run, span));
    if (current.length > 0) return current;
    const ended = this.#recent.filter(({ to }) => to < span.from);
    if (ended.length === 0) return this.runs.slice(0, 1);
    return [ended.reduce((last, run) => (run.to > last.to ? run : last))];
  }

  /** Lets go of the runs that no later event can belong to. */
  forgetBefore(time: number): void {
    if (this.#recent.length < 16) return;
    const last = Math.max(...this.#recent.map(({ to }) => (to < time - DISORDER_MS ? to : 0)));
    this.#recent = this.#recent.filter(({ to }) => to >= last);
  }
}

/** Where each run's events are in a trace. A `search` event closes the last. */
export function sectionsOf(events: TraceEvent[]): { first: number; end: number }[] {
  const firsts = events.flatMap(({ type }, index) => (type === "run" || index === 0 ? [index] : []));
  const last = events.at(-1)?.type === "search" ? events.length - 1 : events.length;
  return (firsts.length > 0 ? firsts : [0]).map((first, at) => ({ first, end: firsts[at + 1] ?? last }));
}

function toolCallsIn(events: TraceEvent[], first: number, origin: number, end: number): ToolCall[] {
  const results = new Map(
    events.flatMap((event) => (event.type === "result" ? [[event.execution, event] as const] : [])),
  );
  return events.flatMap((event, at) => {
    const result = results.get(first + at);
    if (
      event.type !== "execution" ||
      event.ms === undefined ||
      event.effect ||
      event.plumbing ||
      result?.outcome === "delegated"
    )
      return [];
    const to = result?.ms === undefined ? end : origin + result.ms;
    return { execution: first + at, tool: event.tool, isReal: event.via !== "stand_in", from: origin + event.ms, to };
  });
}

export class Workloads {
  readonly #agents = new Map<string, Agent>();
  /** For each trial in the folder's order, its runs. One whose time is not known is undefined. */
  readonly trials: (TimedRun | undefined)[][] = [];
  readonly #given: Identity | undefined;
  readonly #count: number;

  /** `given` takes the place of the identity in each trace. */
  constructor(trials: number, given: Identity | undefined) {
    this.#count = trials;
    this.#given = given;
  }

  add({ events }: Trace): void {
    const allowance = allowanceOf(this.#count);
    const runs = sectionsOf(events).map(({ first, end }) => {
      const workload = (events[first] as RunEvent | undefined)?.workload;
      if (!workload) return undefined;
      const own = events.slice(first, end);
      const [from, to] = [msOf(workload.start_ns), msOf(workload.end_ns)];
      const origin = from - workload.start_ms;
      const scratch = own.flatMap((event) =>
        event.type === "audit" && event.of === "agent" ? (event.scratch ?? []) : [],
      );
      const agent = this.#agentOf(workload);
      const run = {
        agent,
        trial: this.trials.length,
        from,
        to,
        origin,
        toolCalls: toolCallsIn(own, first, origin, to),
        scratch,
        ledger: new Ledger(allowance),
      };
      agent.runs.push(run);
      agent.until = Math.max(agent.until, to + AFTER_MS);
      return run;
    });
    this.trials.push(runs);
  }

  /** Call it once every trace has been added. */
  agents(): Agent[] {
    const agents = [...this.#agents.values()];
    const end = agents.reduce((latest, { until }) => Math.max(latest, until), -Infinity);
    for (const agent of agents) {
      agent.runs.sort((a, b) => a.from - b.from);
      if (agent.spawned !== undefined) agent.until = end;
    }
    return agents;
  }

  #agentOf(workload: Workload): Agent {
    const { pid, parent_pid, pod_uid, container, namespace, pod } = this.#given ?? workload;
    const identity = { pid, parent_pid, pod_uid, container: containerId(container), namespace, pod };
    const key = JSON.stringify([identity, this.#given ? undefined : workload.spawned_ns]);
    const agent = this.#agents.get(key) ?? new Agent(identity, allowanceOf(this.#count));
    this.#agents.set(key, agent);
    if (pod_uid !== undefined && pod_uid === workload.pod_uid) agent.ownContainer = containerId(workload.container);
    if (workload.spawned_ns !== undefined) {
      agent.spawned = Math.min(agent.spawned ?? Infinity, msOf(workload.spawned_ns));
      agent.spawns.set(msOf(workload.spawned_ns), msOf(workload.ready_ns ?? workload.start_ns));
    }
    agent.ready = Math.min(agent.ready, msOf(workload.ready_ns ?? workload.start_ns));
    for (const address of workload.internal ?? []) agent.internal.add(address);
    for (const address of workload.peers ?? []) agent.peers.add(address);
    return agent;
  }
}
