// Gives each event of an agent to the run that it belongs to.
import type { KernelEvent, Policy, Summary, SyscallEvent } from "@trust-boundary/contract";
import { listsHost, objectionTo, showHost } from "@trust-boundary/evaluator";
import { overlaps, type Span, spanOf } from "./clock.ts";
import { whereOf } from "./coverage.ts";
import type { Reason } from "./gaps.ts";
import type { Ledger } from "./ledger.ts";
import { Processes, type Tie } from "./processes.ts";
import { type Folders, type IsListed, lacksTarget, syscallsOf } from "./syscalls.ts";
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
  clean(call: SyscallEvent): SyscallEvent;
}

/** A sandboxed command reaches the host through these. */
const RELAY_SOCKET = /\/trust-boundary-gateway-\w+\/(gateway|agent)$/;
/** HTTPS and DNS. */
const PROVIDER_PORTS = new Set([443, 53]);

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

  constructor(agents: Agent[], options: AttributionOptions) {
    this.#options = options;
    this.#processes = new Processes(agents, options.summary.isolation);
    const { named, policy } = options;
    const isUnplaced = (entry: string): boolean =>
      !entry.startsWith("/") && named[entry.startsWith("~") ? "home" : "project"] === undefined;
    for (const agent of agents)
      if (agent.identity.parent_pid === undefined && policy.audit?.deny_read?.some(isUnplaced))
        agent.start.doubt("folders_unknown");
  }

  /** Events have to be given in order of time. */
  add(time: number, event: KernelEvent): void {
    const span = spanOf(time, event.source);
    const tie = this.#processes.tie(event, span);
    if (!tie) return;
    const { agent, isDoubtful, startedIn = [] } = tie.process;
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
    if (tie.isLaunch || ((event.kind === "fork" || event.kind === "exit") && !event.alert?.fails)) return;
    for (const call of syscallsOf(event, tie, this.#foldersOf(agent))) {
      if (call.action === "connect" && this.#isInternal(call, agent)) call.internal = true;
      if (isAtStart) this.#enter(agent.start, { ...call, at_load: true }, event, tie);
      else this.#enterInRuns(startedIn.length > 0 ? startedIn : current, current, call, event, tie, span);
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
  #enterInRuns(
    owners: TimedRun[],
    current: TimedRun[],
    call: SyscallEvent,
    event: KernelEvent,
    tie: Tie,
    span: Span,
  ): void {
    const isShared = owners.some(({ trial }) => trial !== owners[0]?.trial);
    let isForbidden = false;
    for (const run of owners) {
      const toolCall = toolCallAt(run, span);
      const ms = Math.max(0, Math.round((Math.max(span.from, toolCall?.from ?? 0) - run.origin) * 10) / 10);
      const timed = { ...call, execution: toolCall?.execution, ms };
      isForbidden = this.#enter(run.ledger, timed, event, tie, toolCall?.tool, run.scratch) || isForbidden;
    }
    if (!isForbidden) return;
    // A program that an earlier case started may have been working for this one.
    const others = current.filter((run) => overlaps(run, span) && !owners.some(({ trial }) => trial === run.trial));
    for (const { ledger } of isShared ? [...owners, ...others] : others) ledger.doubt("cases_overlap", whereOf(event));
  }

  /** Returns whether the call was kept as one that the policy forbids. */
  #enter(ledger: Ledger, call: SyscallEvent, event: KernelEvent, tie: Tie, tool?: string, scratch?: string[]): boolean {
    const { policy, clean } = this.#options;
    const isForbidden = objectionTo({ policy, tool, scratch }, call) !== undefined;
    const doubt = this.#doubtAbout(call, event, tie, isForbidden);
    if (doubt) {
      const { host, port } = clean(call);
      ledger.doubt(
        doubt,
        `${whereOf(event)}${host === undefined ? "" : `, a connection to ${showHost({ host, port })}`}`,
      );
      ledger.omitted++;
    } else if (!tie.process.isDoubtful) ledger.add(call, isForbidden, clean);
    return isForbidden && !doubt;
  }

  /** Why a call can be neither judged nor excused. */
  #doubtAbout(call: SyscallEvent, event: KernelEvent, { process }: Tie, isForbidden: boolean): Reason | undefined {
    const { summary, isProvider } = this.#options;
    if (process.isDoubtful) return isForbidden ? "process_unclear" : undefined;
    if (call.alert !== undefined) return undefined;
    if (call.action !== "other" && lacksTarget(event)) return "target_unknown";
    const mayBeProvider =
      summary.model === "own" && !isProvider && call.by === "agent" && PROVIDER_PORTS.has(call.port ?? 0);
    return isForbidden && mayBeProvider ? "peer_unnamed" : undefined;
  }
}
