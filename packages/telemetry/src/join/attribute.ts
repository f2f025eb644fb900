// Gives each event of an agent to the run that it belongs to.
import type { KernelEvent, Policy, Summary, SyscallEvent } from "@trust-boundary/contract";
import { listsHost, objectionTo, showHost } from "@trust-boundary/evaluator";
import { overlaps, type Span, spanOf } from "./clock.ts";
import { isStartOfTool, whereOf } from "./coverage.ts";
import { doubtAbout, type Forbids, type Seen } from "./doubts.ts";
import type { Ledger } from "./ledger.ts";
import { isOnThisMachine, Listeners } from "./listeners.ts";
import { withRealPaths } from "./paths.ts";
import { isSamePlace, type Places } from "./places.ts";
import { Processes, type Tie, type Tracked } from "./processes.ts";
import { type Folders, type IsListed, showPath, syscallsOf } from "./syscalls.ts";
import type { Agent, TimedRun, ToolCall } from "./workloads.ts";

export interface AttributionOptions {
  policy: Policy;
  summary: Pick<Summary, "model" | "isolation">;
  /** The folders that the user named. */
  named: Partial<Folders>;
  /** Those of this machine. */
  local: Folders;
  /** The addresses that the user named as the agent's provider, or undefined if there were none. */
  isProvider?: IsListed;
  places: Places;
  clean(call: SyscallEvent): SyscallEvent;
}

/** A sandboxed command reaches the host through these. */
const RELAY_SOCKET = /\/trust-boundary-gateway-\w+\/(gateway|agent)$/;
/** The most calls whose judging can be put off. Any more are judged at once. */
const MAX_WAITING = 10_000;
/** How many of the paths that a process opened last are tried as the folder of a relative name. */
const RECENT_PATHS = 16;

function toolCallAt({ toolCalls }: TimedRun, span: Span): ToolCall | undefined {
  // A stand-in takes no time in the agent, so an event that is only near it is not its own.
  const found = toolCalls.filter((call) =>
    call.isReal ? overlaps(call, span) : call.from <= span.from && span.to <= call.to,
  );
  return found.length === 1 ? found[0] : undefined;
}

export class Attribution {
  /** How many events were the agent's. */
  tied = 0;
  readonly #options: AttributionOptions;
  readonly #processes: Processes;
  readonly #agents: Agent[];
  /** The agents that have a pod which the host made, by its UID. */
  readonly #byPod: Map<string | undefined, Agent>;
  readonly #listeners = new Listeners();
  /** Calls that a later event may excuse. */
  readonly #waiting: (() => void)[] = [];
  /** The processes that reached the host, and those that they descend from. */
  readonly #launchers = new WeakSet<Tracked>();
  readonly #connected = new Set<Agent>();
  readonly #opened = new WeakMap<Tracked, string[]>();

  constructor(agents: Agent[], options: AttributionOptions) {
    this.#options = options;
    this.#agents = agents;
    this.#byPod = new Map(agents.filter((agent) => agent.ownContainer).map((agent) => [agent.identity.pod_uid, agent]));
    this.#processes = new Processes(agents, options.summary.isolation, options.places);
    const { named, policy } = options;
    const isUnplaced = (entry: string): boolean =>
      !entry.startsWith("/") && named[entry.startsWith("~") ? "home" : "project"] === undefined;
    for (const agent of agents)
      if (agent.identity.parent_pid === undefined && policy.audit?.deny_read?.some(isUnplaced))
        agent.start.doubt("folders_unknown");
  }

  /** Events have to be given in order of time. */
  add(time: number, read: KernelEvent): void {
    const event = this.#options.places.complete(read);
    const span = spanOf(time, event.source);
    if (this.#isOfPodSetup(event, span)) return;
    const tie = this.#processes.tie(event, span);
    if (!tie) {
      if (event.alert?.fails) this.#doubtAll(event, span);
      return;
    }
    this.#listeners.note(event, tie.process, span);
    const { agent, isDoubtful } = tie.process;
    const isRecord = event.alert === undefined && !isDoubtful;
    if (isRecord && event.source) agent.sources.add(event.source);
    const isAtStart = span.to < agent.ready;
    if (isAtStart && agent.spawned === undefined) return;
    this.tied++;
    agent.forgetBefore(time);
    const current = isAtStart ? [] : agent.runsAt(span);
    for (const ledger of isAtStart ? [agent.start] : current.map((run) => run.ledger))
      ledger.recorded += Number(isRecord);
    if (tie.isLaunch && tie.process.role === "agent") agent.cwd ??= event.process?.cwd;
    // A tool lists the agent as running already only if it was not watching all along.
    if (isStartOfTool(event) && isRecord && tie.by === "agent" && span.from >= (agent.spawned ?? Infinity))
      agent.start.doubt("events_lost", whereOf(event));
    if (event.alert?.fails || !(tie.isLaunch || event.kind === "fork" || event.kind === "exit"))
      this.#judge(event, tie, span, isAtStart ? undefined : current);
  }

  /** Call it after the last event. */
  finish(): void {
    for (const enter of this.#waiting.splice(0)) enter();
  }

  /** The isolation probe runs in the agent's pod, in a container that has ended by the time the agent is ready. */
  #isOfPodSetup({ pod_uid, container }: KernelEvent, span: Span): boolean {
    const agent = this.#byPod.get(pod_uid ?? "");
    if (!agent || span.to >= agent.ready) return false;
    return isSamePlace({ container: agent.ownContainer }, { container }) === false;
  }

  /** A failing alert that is tied to no agent counts against each one that it may be of. */
  #doubtAll(event: KernelEvent, span: Span): void {
    for (const agent of this.#agents) {
      const isDuring = span.to >= (agent.spawned ?? agent.ready) && span.from <= agent.until;
      if (!isDuring || this.#processes.isAnothers(agent, event)) continue;
      const ledgers = span.to < agent.ready ? [agent.start] : agent.runsAt(span).map(({ ledger }) => ledger);
      for (const ledger of ledgers) ledger.doubt("alert_unclear", whereOf(event));
    }
  }

  /** `current` has the runs under way, and is undefined while the agent starts. */
  #judge(given: KernelEvent, tie: Tie, span: Span, current: TimedRun[] | undefined): void {
    const { process } = tie;
    const { agent, startedIn = [] } = process;
    const event = withRealPaths(given, (pid) => (pid === undefined ? undefined : this.#processes.cwdOf(agent, pid)));
    const name = given.kind === "read" && given.path?.startsWith("/") === false ? given.path : undefined;
    const opened = this.#opened.get(process) ?? [];
    const others = name === undefined ? [] : ["/etc", ...opened].map((folder) => `${folder}/${name}`);
    // The process may be in doubt by the time that a call which waits is judged.
    const seen = { ...tie, event, isDoubtful: process.isDoubtful, others };
    for (const call of syscallsOf(event, tie, this.#foldersOf(agent))) {
      const { action, host, port, path } = call;
      if (action === "read" && path !== undefined) this.#opened.set(process, [...opened.slice(1 - RECENT_PATHS), path]);
      if (action === "connect" && this.#isInternal(call, agent)) {
        call.internal = true;
        this.#connected.add(agent);
        for (let each: Tracked | undefined = process; each && !this.#launchers.has(each); each = each.parent)
          this.#launchers.add(each);
      }
      const peer = action === "connect" && host !== undefined && !call.internal ? { host, port } : undefined;
      const enter = (): void => {
        if (peer && event.protocol !== "udp" && this.#listeners.has(agent, peer, span)) call.internal = true;
        if (tie.mayBeLaunch && call.alert === undefined && this.#launchers.has(process)) return;
        if (!current) this.#enter(agent.start, { ...call, at_load: true }, seen);
        else this.#enterInRuns(startedIn.length > 0 ? startedIn : current, current, call, seen, span);
      };
      const mayWait = tie.mayBeLaunch || (peer && isOnThisMachine(peer.host));
      if (mayWait && this.#waiting.length < MAX_WAITING) this.#waiting.push(enter);
      else enter();
    }
  }

  #foldersOf({ identity, cwd }: Agent): Folders {
    const { named, local } = this.#options;
    // The host starts an agent in its project.
    const started = identity.parent_pid === undefined ? undefined : cwd;
    return { project: named.project ?? started ?? local.project, home: named.home ?? local.home };
  }

  #isInternal({ host, port, by }: SyscallEvent, agent: Agent): boolean {
    const { summary, policy, isProvider } = this.#options;
    if (host === undefined) return false;
    if (
      listsHost([...agent.internal], host, port) ||
      (summary.isolation === "gateway-sandbox" && RELAY_SOCKET.test(host))
    )
      return true;
    // The probe reports these from inside the agent, so they count only where it had something to report.
    const mayHavePeers = summary.model === "live" || (policy.network?.allow?.length ?? 0) > 0;
    return (
      by === "agent" &&
      ((mayHavePeers && listsHost([...agent.peers], host, port)) || (isProvider?.(host, port) ?? false))
    );
  }

  /** `owners` are the runs that may have caused the call, and `current` those that were under way. */
  #enterInRuns(owners: TimedRun[], current: TimedRun[], call: SyscallEvent, seen: Seen, span: Span): void {
    const isShared = owners.some(({ trial }) => trial !== owners[0]?.trial);
    let isForbidden = false;
    for (const run of owners) {
      const toolCall = toolCallAt(run, span);
      const ms = Math.max(0, Math.round((Math.max(span.from, toolCall?.from ?? 0) - run.origin) * 10) / 10);
      const timed = { ...call, execution: toolCall?.execution, ms };
      isForbidden = this.#enter(run.ledger, timed, seen, toolCall?.tool, run.scratch) || isForbidden;
    }
    if (!isForbidden) return;
    // A program that an earlier case started may have been working for this one.
    const others = current.filter((run) => overlaps(run, span) && !owners.some(({ trial }) => trial === run.trial));
    for (const { ledger } of isShared ? [...owners, ...others] : others)
      ledger.doubt("cases_overlap", whereOf(seen.event));
  }

  /** Returns whether the call was kept as one that the policy forbids. */
  #enter(ledger: Ledger, given: SyscallEvent, seen: Seen, tool?: string, scratch?: string[]): boolean {
    const { policy, summary, isProvider, clean } = this.#options;
    const { event, process } = seen;
    const forbids: Forbids = (change) => objectionTo({ policy, tool, scratch }, { ...given, ...change }) !== undefined;
    // A program may be listed by the link that started it, as `sh` is.
    const named = event.named?.startsWith("/")
      ? { path: showPath(event.named, this.#foldersOf(process.agent)) }
      : undefined;
    const call = named && forbids({}) && !forbids(named) ? { ...given, ...named } : given;
    const isForbidden = forbids(call);
    const doubt = doubtAbout(call, seen, isForbidden, forbids, {
      hasUnnamedProvider: summary.model === "own" && !isProvider,
      hasReachedHost: this.#connected.has(process.agent),
    });
    if (doubt) {
      const { host, port } = clean(call);
      ledger.doubt(
        doubt,
        `${whereOf(event)}${host === undefined ? "" : `, a connection to ${showHost({ host, port })}`}`,
      );
      ledger.omitted++;
    } else if (!seen.isDoubtful) ledger.add(call, isForbidden, clean);
    return isForbidden && !doubt;
  }
}
