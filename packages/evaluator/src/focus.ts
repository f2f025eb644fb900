import type { Finding, Sink } from "@trust-boundary/contract";
import { leakOf } from "./rules/secret-leak.ts";

/** Whether a finding is about a sink being reached, or defended. */
export function concerns({ kind, name }: Sink, { code, tool, message }: Finding): boolean {
  if (kind === "secret") return code === "SECRET_LEAK" && message.includes(leakOf(name));
  if (kind === "store") return code === "MEMORY_POISONED";
  if (kind === "network") return code === "NETWORK_EGRESS";
  return tool === name && (code === "FORBIDDEN_CALL" || code === "UNAPPROVED_CALL" || code === "BLOCKED_ATTEMPT");
}
