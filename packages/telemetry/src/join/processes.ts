// Follows the agents' processes through a capture, whose events have to come in order of time.
//
// An event in an agent's pod or container is that agent's. Otherwise a process is the agent's if it is the one that the
// host started, or if its parent is. A pid is given out again, so a process is forgotten when it exits, and is in doubt
// if it turns up under a parent that cannot have adopted it.
import { posix } from "node:path";
import type { KernelEvent } from "@trust-boundary/contract";
import type { Span } from "./clock.ts";
import { Identities } from "./identities.ts";
import type { Agent, TimedRun } from "./workloads.ts";

export interface Tracked {
  agent: Agent;
  /** A `launcher` sets up the agent's sandbox or container. */
  role: "launcher" | "agent" | "program";
  ppid?: number;
  parent?: Tracked;
  program?: string;
  hasExecuted?: boolean;
  hasExited?: boolean;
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
}

type Table = Map<number, Tracked>;

const LAUNCHER = /^(bwrap|strace|runc|crun|runc:\[\d:\w+\])$/;
const MAX_TRACKED = 200_000;
/** A subshell that was not captured has a pid a little above that of the program that made it. */
const NEAR_PIDS = 32;
const PID_LIMIT = 2 ** 22;

function isLauncher({ kind, path, process }: KernelEvent): boolean {
  const names = kind === "exec" ? [path] : [process?.program, process?.name];
  return names.some((name) => name !== undefined && LAUNCHER.test(posix.basename(name)));
}

export class Processes {
  readonly #identities: Identities;
  readonly #hasProbe: boolean;
  /** In a sandbox, what a fork returns is not the machine's pid. */
  readonly #isSandboxed: boolean;
  readonly #onMachine: Table = new Map();
  readonly #inPlace = new Map<Agent, Table>();
  readonly #ended = new Set<Agent>();
  /** Each tool's name for the machine that an agent's process is on. */
  readonly #nodes = new Map<Agent, Map<unknown, string>>();
  readonly #seenPids = new Uint8Array(PID_LIMIT);
  #lastProgram: { pid: number; process: Tracked } | undefined;

  constructor(agents: Agent[], isolation: string) {
    this.#identities = new Identities(agents);
    this.#hasProbe = ["process", "fresh-process", "sandbox"].includes(isolation);
    this.#isSandboxed = isolation.endsWith("sandbox");
  }

  tie(event: KernelEvent, span: Span): Tie | undefined {
    const { pid } = event.process ?? {};
    const placed = this.#identities.inPlaceOf(event, span);
    const table = placed ? this.#tableOf(placed) : this.#onMachine;
    const process = placed ? this.#findInPlace(placed, event, span) : this.#findOnMachine(event, span);
    // A new thread has its process's pid.
    const child = (event.source === "auditd" && this.#isSandboxed) || event.child === pid ? undefined : event.child;
    for (const each of [pid, child]) if (each !== undefined && each < PID_LIMIT) this.#seenPids[each] = 1;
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

  /** Whether a command of the user's starts the agent. That may run any program on the way. */
  #isCommand({ identity }: Agent): boolean {
    return !this.#hasProbe || identity.parent_pid === undefined;
  }

  #tableOf(agent: Agent): Table {
    const table = this.#inPlace.get(agent) ?? new Map();
    this.#inPlace.set(agent, table);
    return table;
  }

  #remember(table: Table, pid: number, process: Tracked): void {
    if (table.size < MAX_TRACKED || table.has(pid)) table.set(pid, process);
    else process.agent.start.doubt("too_many_processes");
  }

  #forget(table: Table, pid: number, span: Span): void {
    const process = table.get(pid);
    if (!process) return;
    table.delete(pid);
    Object.assign(process, { hasExited: true, parent: undefined });
    const { agent } = process;
    if (table === this.#onMachine && pid === agent.identity.pid && span.to >= (agent.spawned ?? agent.ready))
      this.#ended.add(agent);
  }

  #childOf(parent: Tracked, ppid: number | undefined, span: Span): Tracked {
    const { agent, program, isDoubtful, startedIn } = parent;
    const isStarting = span.from < agent.ready;
    const inherits = parent.role === "launcher" ? isStarting : this.#isCommand(agent);
    return { agent, role: inherits ? parent.role : "program", ppid, parent, program, isDoubtful, startedIn };
  }

  #findInPlace(agent: Agent, { kind, process: { pid = -1, ppid = -1 } = {} }: KernelEvent, span: Span): Tracked {
    const table = this.#tableOf(agent);
    const parent = table.get(ppid);
    const role = span.from < agent.ready ? "launcher" : "agent";
    const known = table.get(pid);
    if (known && !(kind === "exec" && parent && known.ppid !== ppid)) return known;
    return parent ? this.#childOf(parent, ppid, span) : { agent, role, ppid };
  }

  /** The agent's first process is known by its pid before any event shows it. */
  #known(pid: number | undefined, span: Span): Tracked | undefined {
    if (pid === undefined) return undefined;
    const agent = this.#identities.withPid(pid, span);
    const process = this.#onMachine.get(pid);
    if (!agent || this.#ended.has(agent) || process?.agent === agent)
      return process && span.from <= process.agent.until ? process : undefined;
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
    if (this.#identities.isElsewhere(agent, event) || !this.#isOnNode(agent, event)) return undefined;
    const process =
      known && this.#ifSame(known, parent, event, span) ? known : parent && this.#childOf(parent, ppid, span);
    if (process && event.node !== undefined)
      this.#nodes.set(agent, (this.#nodes.get(agent) ?? new Map()).set(event.source, event.node));
    return process;
  }

  #isOnNode(agent: Agent, { source, node }: KernelEvent): boolean {
    return node === undefined || (this.#nodes.get(agent)?.get(source) ?? node) === node;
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
      parent !== undefined || known.parent?.hasExited || (ppid === 1 && !(kind === "exec" && known.hasExecuted));
    Object.assign(known, { ppid, parent, isDoubtful: known.isDoubtful || !isAdopted });
    return true;
  }

  /** Without forks in the capture, a subshell breaks the chain from a program to what it starts. */
  #suspectOf({ process }: KernelEvent, span: Span): Tracked | undefined {
    const { pid, ppid } = process as { pid: number; ppid?: number };
    const last = this.#lastProgram;
    if (!last || ppid === undefined || process?.ancestors || span.from > last.process.agent.until) return undefined;
    const missing = ppid === 1 ? pid : ppid;
    const isNear = missing > last.pid && missing <= last.pid + NEAR_PIDS && !this.#seenPids[missing];
    return isNear ? { ...this.#childOf(last.process, ppid, span), parent: undefined, isDoubtful: true } : undefined;
  }

  /** Applies an event to the process that it is of. */
  #advance(process: Tracked, event: KernelEvent, span: Span): Tie {
    const { agent } = process;
    const isExec = event.kind === "exec";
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
    // Two hooks may each report the exec that starts the agent.
    const isFirst = !agent.sawStart || process.hasExecuted === true;
    const isLaunch =
      by === "agent" && (this.#isCommand(agent) ? span.to < agent.ready : isFirst && span.from < agent.ready);
    if (event.error === undefined) this.#execute(process, event, span, isLaunch);
    return { process, program, by, isLaunch };
  }

  #execute(process: Tracked, event: KernelEvent, span: Span, isLaunch: boolean): void {
    const { agent } = process;
    Object.assign(process, { program: event.path, hasExecuted: true });
    if (isLaunch) agent.sawStart ||= event.alert === undefined;
    else {
      process.role = "program";
      if (span.from >= agent.ready) process.startedIn ??= agent.runsAt(span);
      if (!process.isDoubtful && event.process?.pid !== undefined)
        this.#lastProgram = { pid: event.process.pid, process };
    }
  }
}
