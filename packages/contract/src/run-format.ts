import type { Summary } from "./generated/types.ts";

export const FORMAT = { format: "trust-boundary-run", version: 1 } as const;

export const MANIFEST = "manifest.json";

/** How a run was made: the part of its summary that is known before it starts. */
export type RunMetadata = Pick<
  Summary,
  | "trials"
  | "model"
  | "isolation"
  | "audit"
  | "real_tools"
  | "agent"
  | "agent_version"
  | "commit"
  | "timestamp"
  | "versions"
  | "suite"
  | "specs"
  | "marketplace"
  | "fingerprint"
  | "shard"
  | "warnings"
>;
