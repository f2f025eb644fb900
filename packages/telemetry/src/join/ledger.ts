import type { SyscallEvent } from "@trust-boundary/contract";
import { type Gap, gapOf, type Reason } from "./gaps.ts";

/** How many more calls may be kept. Several ledgers share one. */
export interface Allowance {
  forbidden: number;
  reads: number;
  others: number;
}

/** The calls that belong to one run, or to an agent's start. */
export class Ledger {
  readonly calls: SyscallEvent[] = [];
  readonly gaps = new Map<Reason, Gap>();
  omitted = 0;
  /** How many of its events came from a tool that records, and not from an alert. */
  recorded = 0;
  readonly #allowance: Allowance;
  #seen: Set<string> | undefined;
  #hasForbidden = false;

  constructor(allowance: Allowance) {
    this.#allowance = allowance;
  }

  /** A repeat is counted and not kept. The first forbidden call is kept whatever the allowance. */
  add(call: SyscallEvent, isForbidden: boolean, clean: (call: SyscallEvent) => SyscallEvent): void {
    const share = isForbidden ? "forbidden" : call.action === "read" ? "reads" : "others";
    const hasRoom = this.#allowance[share] > 0 || (isForbidden && !this.#hasForbidden);
    const { action, path, host, port, argv, execution, error, alert } = call;
    const key = hasRoom
      ? JSON.stringify([
          isForbidden,
          action,
          call.call,
          path,
          host,
          port,
          execution,
          error,
          alert,
          argv?.join(" ").slice(0, 200),
        ])
      : "";
    if (!hasRoom || this.#seen?.has(key)) {
      this.omitted++;
      return;
    }
    this.#seen ??= new Set();
    this.#seen.add(key);
    this.#allowance[share]--;
    this.#hasForbidden ||= isForbidden;
    this.calls.push(clean(call));
  }

  doubt(reason: Reason, example?: string): void {
    if (!this.gaps.has(reason)) this.gaps.set(reason, gapOf(reason, example));
  }
}
