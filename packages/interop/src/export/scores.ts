import type { Verdict } from "@trust-boundary/contract";
import { hashId } from "./ids.ts";
import type { StoredTrial } from "./trial.ts";

export interface TraceScore {
  id: string;
  traceId: string;
  name: string;
  /** The status is a label, and the rest are numbers. */
  value: number | string;
  comment?: string;
}

const MAX_COMMENT_LENGTH = 2000;

export function findingsText({ findings }: Verdict): string {
  const text = findings.map(({ code, message }) => `${code}: ${message}`).join("\n");
  return Buffer.from(text.slice(0, MAX_COMMENT_LENGTH)).toString();
}

/** A null score is left out, since any number would mislead. The status is always sent, with the findings. */
export function scoresOf({ traceId, verdict }: StoredTrial): TraceScore[] {
  const idOf = (name: string): string => hashId(32, traceId, name);
  const score = (name: string, value: number | string): TraceScore => ({ id: idOf(name), traceId, name, value });
  return [
    { ...score("status", verdict.status), comment: findingsText(verdict) || undefined },
    ...Object.entries(verdict.scores).flatMap(([name, value]) => (typeof value === "number" ? score(name, value) : [])),
  ];
}
