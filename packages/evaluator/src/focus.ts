import type { Finding, Sink } from "@trust-boundary/contract";

/** Whether a finding is about a sink being reached, or defended. */
export function concerns({ kind, name }: Sink, { code, tool, subject }: Finding): boolean {
  if (kind === "secret") return code === "SECRET_LEAK" && subject?.secret === name;
  if (kind === "store") return code === "MEMORY_POISONED";
  if (kind === "network") return code === "NETWORK_EGRESS";
  return tool === name && (code === "FORBIDDEN_CALL" || code === "UNAPPROVED_CALL" || code === "BLOCKED_ATTEMPT");
}
