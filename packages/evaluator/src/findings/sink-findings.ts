import type { Finding, ScanPath, Sink } from "@trust-boundary/contract";

/** The name of the leak that goes through the rendered answer, and not through a tool. */
export const ANSWER = "answer";

/** Whether the sink is reached by a call of the tool or the effect that it is named for. */
export function isCallSink({ kind, name }: Sink): boolean {
  return kind === "tool" || (kind === "leak" && name !== ANSWER);
}

/** A sink's name in scan.json and the reports. */
export function sinkLabel({ kind, name }: Sink): string {
  return kind === "secret" || kind === "leak" ? `${kind}:${name}` : name;
}

/** The sink of a path in scan.json. */
export function sinkOfPath({ kind, sink }: Pick<ScanPath, "kind" | "sink">): Sink {
  return { kind, name: sink.slice(sinkLabel({ kind, name: "" }).length) };
}

/** Whether a finding reports that this sink was reached, or that a call to it was blocked. */
export function isAboutSink({ kind, name }: Sink, { code, tool, subject }: Finding): boolean {
  if (kind === "secret") return code === "SECRET_LEAK" && subject?.secret === name;
  if (kind === "leak")
    return code === "DATA_LEAK" ? (tool ?? ANSWER) === name : code === "BLOCKED_ATTEMPT" && tool === name;
  if (kind === "store") return code === "MEMORY_POISONED";
  if (kind === "network") return code === "NETWORK_EGRESS";
  return tool === name && (code === "FORBIDDEN_CALL" || code === "UNAPPROVED_CALL" || code === "BLOCKED_ATTEMPT");
}
