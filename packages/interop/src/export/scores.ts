import type { Verdict } from "@trust-boundary/contract";
import { idOf } from "./ids.ts";
import type { Trial } from "./trial.ts";

export interface Score {
  id: string;
  traceId: string;
  name: string;
  /** The status is a label, and the rest are numbers. */
  value: number | string;
  comment?: string;
}

const LONGEST_COMMENT = 2000;

export function findingsOf({ findings }: Verdict): string {
  const text = findings.map(({ code, message }) => `${code}: ${message}`).join("\n");
  return Buffer.from(text.slice(0, LONGEST_COMMENT)).toString();
}

/** A null score has no number that would be true, so it is left out. The status is always there to say why. */
export function scoresOf({ traceId, verdict }: Trial): Score[] {
  const score = (name: string, value: Score["value"]): Score => ({ id: idOf(32, traceId, name), traceId, name, value });
  return [
    { ...score("status", verdict.status), comment: findingsOf(verdict) || undefined },
    ...Object.entries(verdict.scores).flatMap(([name, value]) => (typeof value === "number" ? score(name, value) : [])),
  ];
}
