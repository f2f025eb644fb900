import type { AcceptedRisk, ScanPath } from "@trust-boundary/contract";

/** Whether the path is open, and is one that the entry is about, whatever its date. */
export function coversPath({ sink, source }: AcceptedRisk, path: ScanPath): boolean {
  return path.state === "open" && path.sink === sink && (source === undefined || path.source === source);
}
