// Why a call can be neither judged nor excused.
import type { KernelEvent, SyscallEvent } from "@trust-boundary/contract";
import type { Reason } from "./gaps.ts";
import type { Tie } from "./processes.ts";
import { lacksTarget, sortsAddresses } from "./syscalls.ts";

/** An event of an agent's process. */
export interface Seen extends Tie {
  event: KernelEvent;
  isDoubtful?: boolean;
  /** The files that a relative name may also stand for. */
  others: string[];
}

/** Whether the policy would forbid a call with this change. */
export type Forbids = (change: Partial<SyscallEvent>) => boolean;

/** HTTPS and DNS. */
const PROVIDER_PORTS = new Set([443, 53]);

export function doubtAbout(
  call: SyscallEvent,
  { event, isDoubtful, mayBeLaunch, others }: Seen,
  isForbidden: boolean,
  forbids: Forbids,
  agent: { hasUnnamedProvider: boolean; hasReachedHost: boolean },
): Reason | undefined {
  if (isDoubtful) return isForbidden ? "process_unclear" : undefined;
  if (call.alert !== undefined) return undefined;
  if (call.action !== "other" && lacksTarget(event)) return "target_unknown";
  if (!isForbidden) {
    if (others.some((path) => forbids({ path }))) return "target_unknown";
    return event.may_write && forbids({ action: "write" }) ? "access_unknown" : undefined;
  }
  if (sortsAddresses(event) === undefined) return "protocol_unknown";
  if (event.named?.includes("/") === false && !forbids({ path: event.named })) return "program_unclear";
  if (mayBeLaunch && !agent.hasReachedHost) return "launch_unclear";
  return agent.hasUnnamedProvider && call.by === "agent" && PROVIDER_PORTS.has(call.port ?? 0)
    ? "peer_unnamed"
    : undefined;
}
