// Follows the agents' processes through a capture, whose events have to come in order of time.
//
// An event in an agent's pod or container is that agent's. Otherwise a process is the agent's if it is the one that the
// host started, if it was seen in that pod or container, or if its parent is the agent's.
// A pid is given out again, so a process is forgotten when it exits, and is in doubt
// if it turns up under a parent that cannot have adopted it.
import { posix } from "node:path";
import type { KernelEvent } from "@trust-boundary/contract";
import type { Span } from "./clock.ts";
import { EARLY_MS, Identities } from "./identities.ts";
import { isSamePlace, keysOf, type Places } from "./places.ts";
import type { Agent, TimedRun } from "./workloads.ts";

export interface Tracked {
  agent: Agent;
  /** A `launcher` sets up the agent's sandbox or container. */
  role: "launcher" | "agent" | "program";
  ppid?: number;
  parent?: Tracked;
  program?: string;
  cwd?: string;
  container?: string;
  hasExecuted?: boolean;
  /** The tools and hooks that have reported the exec by which the host started it. */
  launchedIn?: string[];
  exited?: number;
  isDoubtful?: boolean;
  /** The runs in which it, or the program that it descends from, was started. */
  startedIn?: TimedRun[];
}

export interface Tie {
  process: Tracked;
  /** The program that made the call. For an exec, that is the one before it. */
  program?: string;
  by: "agent" | "program";
  /** The call is part of starting the agent, and so is the host's work. */
  isLaunch: boolean;
  /** A program that the agent's command starts is part of the launch only if it leads to the agent. */
  mayBeLaunch?: boolean;
}

type Table = Map<number, Tracked>;

const LAUNCHER = /^(bwrap|strace|runc|crun|runc:\[\d:\w+\])$/;
const MAX_TRACKED = 200_000;
/** A subshell that was not captured has a pid a little above that of the program that made it. */
const NEAR_PIDS = 32;
const PID_LIMIT = 2 ** 22;
/** Whose a pid was when it was last recorded. */
const [AN_AGENTS, ANOTHERS] = [1, 2];

function isLauncher({ kind, path, process }: KernelEvent): boolean {
  const names = kind === "exec" ? [path] : [process?.program, process?.name];
  return names.some((name) => name !== undefined && LAUNCHER.test(posix.basename(name)));
}

function hookOf({ source, call, alert }: KernelEvent): string {
  return `${source} ${call} ${alert?.rule}`;
}

export class Processes {
  readonly #identities: Identities;
  readonly #hasProbe: boolean;
  /** In a sandbox, what a fork returns is not the machine's pid. */
  readonly #isSandboxed: boolean;
  readonly #onMachine: Table = new Map();
  readonly #inPlace = new Map<Agent, Table>();
  readonly #ended = new Set<Agent>();
  /** The agent in whose pod or container each pid was last seen. */
  readonly #placeOfPid = new Map<number, Agent>();
  readonly #seenPids = new Uint8Array(PID_LIMIT);
  #lastProgram: { pid: number; process: Tracked } | undefined;

  constructor(agents: Agent[], isolation: string, places: Places) {
    this.#identities = new Identities(agents, places);
    this.#hasProbe = ["process", "fresh-process", "sandbox"].includes(isolation);
    this.#isSandboxed = isolation.endsWith("sandbox");
  }

  tie(event: KernelEvent, span: Span): Tie | undefined {
    const { pid, ppid } = event.process ?? {};
    const named = this.#identities.inPlaceOf(event, span);
    const placed = named ?? (pid === undefined ? this.#identities.aloneAt(event) : this.#placeByPid(event, span));
    const table = placed ? this.#tableOf(placed) : this.#onMachine;
    const process = placed
      ? this.#findInPlace(placed, event, span, named !== undefined)
      : this.#findOnMachine(event, span);
    // A new thread has its process's pid.
    const child =
      (event.source === "auditd" && (this.#isSandboxed || placed)) || event.child === pid ? undefined : event.child;
    // An alert that names no parent does not show whose its process is.
    if (pid !== undefined && (!event.alert || ppid !== undefined) && !process?.isDoubtful)
      this.#identities.learn(process?.agent, event);
    if (!event.alert)
      for (const each of [pid, child])
        if (each !== undefined && each < PID_LIMIT) this.#seenPids[each] = process ? AN_AGENTS : ANOTHERS;
    if (!process) {
      if (child !== undefined && table.get(child)?.ppid !== pid) table.delete(child);
      return undefined;
    }
    const tie = this.#advance(process, event, span);
    if (pid !== undefined) this.#remember(table, pid, process);
    if (child !== undefined && table.get(child)?.ppid !== pid)
      this.#remember(table, child, this.#childOf(process, pid, span));
    if (event.kind === "exit" && pid !== undefined) this.#forget(table, pid, span);
    return tie;
  }

  /** Whether an event that was tied to no agent is shown not to be this one's. */
  isAnothers(agent: Agent, event: KernelEvent): boolean {
    const { pid = -1, ppid = -1 } = event.process ?? {};
    if (this.#identities.isElsewhere(agent, event) || this.#seenPids[pid] === ANOTHERS) return true;
    if (keysOf(agent.identity).length > 0) return false;
    // The first process of a machine adopts any orphan.
    return (ppid > 1 && this.#seenPids[ppid] === ANOTHERS) || this.#identities.isAwayFrom(agent, event);
  }

  cwdOf(agent: Agent, pid: number): string | undefined {
    return (this.#inPlace.get(agent)?.get(pid) ?? this.#onMachine.get(pid))?.cwd;
  }

  /** Whether a command of the user's starts the agent. That may run other programs on the way. */
  #isCommand({ spawned }: Agent): boolean {
    return !this.#hasProbe || spawned === undefined;
  }

  #tableOf(agent: Agent): Table {
    const table = this.#inPlace.get(agent) ?? new Map();
    this.#inPlace.set(agent, table);
    return table;
  }

  #remember(table: Table, pid: number, process: Tracked): void {
    if (table.size < MAX_TRACKED || table.has(pid)) table.set(pid, process);
    else process.agent.start.doubt("too_many_processes");
    if (table !== this.#onMachine && table.has(pid)) this.#placeOfPid.set(pid, process.agent);
  }

  #forget(table: Table, pid: number, span: Span): void {
    const process = table.get(pid);
    if (!process) return;
    table.delete(pid);
    if (table !== this.#onMachine) this.#placeOfPid.delete(pid);
    Object.assign(process, { exited: span.to, parent: undefined });
    const { agent } = process;
    if (table === this.#onMachine && pid === agent.identity.pid && span.to >= (agent.spawned ?? agent.ready))
      this.#ended.add(agent);
  }

  #childOf(parent: Tracked, ppid: number | undefined, span: Span): Tracked {
    const { agent, program, cwd, container, isDoubtful, startedIn } = parent;
    const isStarting = span.from < agent.ready;
    const inherits = parent.role === "launcher" ? isStarting : this.#isCommand(agent);
    return {
      agent,
      role: inherits ? parent.role : "program",
      ppid,
      parent,
      program,
      cwd,
      container,
      isDoubtful,
      startedIn,
    };
  }

  /** The agent in whose pod or container the event's process, or its parent, has been seen. */
  #placeByPid(event: KernelEvent, span: Span): Agent | undefined {
    const { pid = -1, ppid = -1 } = event.process ?? {};
    const seen = this.#placeOfPid.has(pid) ? pid : ppid;
    const agent = this.#placeOfPid.get(seen);
    if (!agent || span.from > agent.followedUntil || this.#identities.isElsewhere(agent, event)) return undefined;
    return isSamePlace({ container: this.#tableOf(agent).get(seen)?.container }, event) === false ? undefined : agent;
  }

  /** `isNamed` says that the event itself names the agent's pod or container. */
  #findInPlace(agent: Agent, event: KernelEvent, span: Span, isNamed: boolean): Tracked | undefined {
    const { pid = -1, ppid } = event.process ?? {};
    const table = this.#tableOf(agent);
    const [known, parent] = [table.get(pid), table.get(ppid ?? -1)];
    if (span.from > agent.until && !known && !parent) return undefined;
    const isMoved = ppid !== undefined && known?.ppid !== undefined && known.ppid !== ppid;
    const isSame = known && !(event.kind === "exec" && parent && known.ppid !== ppid);
    const role = span.from < agent.ready && pid >= 0 ? "launcher" : "agent";
    const process: Tracked = isSame ? known : parent ? this.#childOf(parent, ppid, span) : { agent, role, ppid };
    process.container = event.container ?? process.container;
    process.isDoubtful = !isNamed && (process.isDoubtful || (isMoved && !parent));
    return process;
  }

  /** The agent's first process is known by its pid before any event shows it. */
  #known(pid: number | undefined, span: Span): Tracked | undefined {
    if (pid === undefined) return undefined;
    const agent = this.#identities.withPid(pid, span);
    const process = this.#onMachine.get(pid);
    if (!agent || this.#ended.has(agent) || process?.agent === agent)
      return process && span.from <= process.agent.followedUntil ? process : undefined;
    const first: Tracked = {
      agent,
      role: agent.spawned === undefined ? "agent" : "launcher",
      ppid: agent.identity.parent_pid,
    };
    this.#onMachine.set(pid, first);
    return first;
  }

  #findOnMachine(event: KernelEvent, span: Span): Tracked | undefined {
    const { pid, ppid, ancestors = [] } = event.process ?? {};
    if (pid === undefined) return undefined;
    const known = this.#known(pid, span);
    const parent = [ppid, ...ancestors].reduce<Tracked | undefined>(
      (found, each) => found ?? this.#known(each, span),
      undefined,
    );
    const agent = (known ?? parent)?.agent;
    if (!agent) return this.#suspectOf(event, span);
    if (this.#identities.isElsewhere(agent, event)) return undefined;
    return known && this.#ifSame(known, parent, event, span) ? known : parent && this.#childOf(parent, ppid, span);
  }

  /** Whether the event is of the process that had its pid until now. If so, that takes the event's parent. */
  #ifSame(known: Tracked, parent: Tracked | undefined, { kind, process }: KernelEvent, span: Span): boolean {
    const { pid, ppid } = process as { pid: number; ppid?: number };
    known.ppid ??= ppid;
    if (ppid === undefined || ppid === known.ppid) return true;
    const { identity, spawned = -Infinity } = known.agent;
    // The host outlives the agent, so the agent's first process never changes its parent.
    if ((pid === identity.pid && identity.parent_pid !== undefined) || (parent && parent.agent !== known.agent)) {
      if (span.from > spawned) this.#forget(this.#onMachine, pid, span);
      return false;
    }
    const isAdopted =
      parent !== undefined ||
      known.parent?.exited !== undefined ||
      (ppid === 1 && !(kind === "exec" && known.hasExecuted));
    Object.assign(known, { ppid, parent, isDoubtful: known.isDoubtful || !isAdopted });
    return true;
  }

  /** Without forks in the capture, a subshell breaks the chain from a program to what it starts. */
  #suspectOf({ process }: KernelEvent, span: Span): Tracked | undefined {
    const { pid, ppid } = process as { pid: number; ppid?: number };
    const last = this.#lastProgram;
    if (!last || ppid === undefined || process?.ancestors || span.from > last.process.agent.followedUntil)
      return undefined;
    const missing = ppid === 1 ? pid : ppid;
    const isNear = missing > last.pid && missing <= last.pid + NEAR_PIDS && !this.#seenPids[missing];
    return isNear ? { ...this.#childOf(last.process, ppid, span), parent: undefined, isDoubtful: true } : undefined;
  }

  /** Applies an event to the process that it is of. */
  #advance(process: Tracked, event: KernelEvent, span: Span): Tie {
    const { agent } = process;
    const isExec = event.kind === "exec";
    process.cwd = event.process?.cwd ?? process.cwd;
    const program = isExec ? process.program : (event.process?.program ?? process.program ?? event.process?.name);
    // A sandbox's processes stay beside the agent, and a container's runtime does not.
    const mayLaunch = process.role === "launcher" && (span.from < agent.ready || agent.identity.pid !== undefined);
    if (mayLaunch && isLauncher(event)) return { process, program, by: "agent", isLaunch: true };
    // Between its fork and its exec, the first process is still a copy of the host.
    if (process.role === "launcher" && (isExec || process.parent || span.from >= agent.ready)) process.role = "agent";
    const by = process.role === "program" ? "program" : "agent";
    if (!isExec) {
      process.program = program;
      return { process, program, by, isLaunch: false };
    }
    const isLaunch = this.#startsAgent(process, event, span);
    const mayBeLaunch = by === "agent" && this.#isCommand(agent) && span.to < agent.ready;
    if (event.error === undefined) this.#execute(process, event, span, isLaunch, mayBeLaunch);
    return { process, program, by, isLaunch, mayBeLaunch };
  }

  #startsAgent({ agent, parent, launchedIn }: Tracked, event: KernelEvent, span: Span): boolean {
    const begun = [...agent.spawns].filter(([spawned]) => spawned - EARLY_MS <= span.to);
    if (!begun.some(([, ready]) => span.from < ready)) return false;
    if (!launchedIn) return !parent?.hasExecuted && agent.launches < begun.length;
    // Several hooks may each report that one exec, and a sandbox may take several to start.
    return !launchedIn.includes(hookOf(event)) || this.#isSandboxed;
  }

  #execute(process: Tracked, event: KernelEvent, span: Span, isLaunch: boolean, mayBeLaunch: boolean): void {
    const { agent } = process;
    Object.assign(process, { program: event.path, hasExecuted: true });
    if (isLaunch && event.process?.pid !== undefined) {
      process.role = "agent";
      agent.launches += Number(!process.launchedIn);
      process.launchedIn = [...(process.launchedIn ?? []), hookOf(event)];
    }
    if (isLaunch || mayBeLaunch) agent.sawStart ||= event.alert === undefined;
    else {
      process.role = "program";
      if (span.from >= agent.ready) process.startedIn ??= agent.runsAt(span);
      if (!process.isDoubtful && event.process?.pid !== undefined)
        this.#lastProgram = { pid: event.process.pid, process };
    }
  }
}
