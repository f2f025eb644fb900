// The join compares times as milliseconds since 1970, which a number holds to a quarter of a microsecond.
import type { KernelEvent } from "@trust-boundary/contract";

export interface Span {
  from: number;
  to: number;
}

/** auditd's clock moves only at each tick of the kernel, which may be 10 ms, and it is cut to the millisecond. */
const AUDITD_LAG_MS = 11;
/** KubeArmor stamps an event when it handles it, and not when it happened. */
const KUBEARMOR_DELAY_MS = 50;

export function msOf(ns: string): number {
  return Number(ns) / 1e6;
}

/** When an event with this stamp may really have happened. */
export function spanOf(time: number, source: KernelEvent["source"]): Span {
  return {
    from: source === "kubearmor" ? time - KUBEARMOR_DELAY_MS : time,
    to: source === "auditd" ? time + AUDITD_LAG_MS : time,
  };
}

export function overlaps(a: Span, b: Span): boolean {
  return a.from <= b.to && b.from <= a.to;
}
