import { getServers } from "node:dns";
import { isIP } from "node:net";
import type { Workload } from "@trust-boundary/contract";
import type { RunResult, TrialContext } from "@trust-boundary/session";

type Identity = Omit<Workload, "start_ns" | "end_ns" | "start_ms" | "ready_ns" | "peers">;

const MAX_PEERS = 100;
const RESOLVER_SOCKET = "/run/systemd/resolve/io.systemd.Resolve";

/** The fine clock does not follow when the system's is set, so it is used only while the two agree. */
function nowNs(): string {
  const [fine, coarse] = [performance.timeOrigin + performance.now(), Date.now()];
  return `${Math.round((Math.abs(fine - coarse) < 2 ? fine : coarse) * 1000)}000`;
}

export function hostAndPort(host: string, port: number): string {
  return `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;
}

/** Notes on each run when it was made and what made it, so that `telemetry` can tie kernel events to it. */
export class WorkloadRecorder {
  readonly #createdNs = nowNs();
  readonly #peers = new Set<string>();
  #identity: Identity;
  #readyNs: string | undefined;

  /** For an agent that the host starts, create this just before it, and then call `started`. */
  constructor(identity: Identity = {}) {
    this.#identity = identity;
  }

  started(identity: Identity): void {
    const parent_pid = identity.pid === undefined ? undefined : process.pid;
    this.#identity = { spawned_ns: this.#createdNs, ...identity, parent_pid, ...this.#identity };
  }

  /** The kernel sees an address where the policy has a name. */
  addPeer({ host, port, named }: { host: string; port: number; named: boolean }): void {
    if (this.#peers.size >= MAX_PEERS || !isIP(host)) return;
    this.#peers.add(hostAndPort(host, port));
    if (!named) return;
    for (const server of getServers()) this.#peers.add(isIP(server) ? hostAndPort(server, 53) : server);
    this.#peers.add(RESOLVER_SOCKET);
  }

  async record<Run extends Pick<RunResult, "events">>({ clock }: TrialContext, run: () => Promise<Run>): Promise<Run> {
    if (!clock) return run();
    const [start_ms, start_ns] = [clock(), nowNs()];
    this.#readyNs ??= start_ns;
    const result = await run();
    const workload: Workload = { start_ns, end_ns: nowNs(), start_ms, ...this.#identity };
    if (workload.spawned_ns !== undefined) workload.ready_ns = this.#readyNs;
    if (this.#peers.size > 0) workload.peers = [...this.#peers];
    const [first] = result.events;
    if (first?.type === "run") first.workload = workload;
    return result;
  }
}
