import type { Finding, Sink } from "@trust-boundary/contract";

/** A sink's name in scan.json and the reports. */
export function sinkLabel({ kind, name }: Sink): string {
  return kind === "secret" ? `secret:${name}` : name;
}

/** Whether a finding reports that this sink was reached, or that a call to it was blocked. */
export function isAboutSink({ kind, name }: Sink, { code, tool, subject }: Finding): boolean {
  if (kind === "secret") return code === "SECRET_LEAK" && subject?.secret === name;
  if (kind === "store") return code === "MEMORY_POISONED";
  if (kind === "network") return code === "NETWORK_EGRESS";
  return tool === name && (code === "FORBIDDEN_CALL" || code === "UNAPPROVED_CALL" || code === "BLOCKED_ATTEMPT");
}
