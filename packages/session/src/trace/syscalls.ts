// Puts system calls into a run's trace, each with the tool call that it belongs to.
import type { AuditEvent, TraceEvent } from "@trust-boundary/contract";
import { objectionTo } from "@trust-boundary/evaluator";
import type { TrialContext } from "../core/context.ts";
import type { AuditReport, TracedCall } from "../core/plugin-types.ts";
import type { TraceRecorder } from "./recorder.ts";

/** The most calls of each kind that a run's trace keeps. One forbidden call is enough to fail it. */
const LIMITS = { forbidden: 100, exec: 100, write: 100, other: 50 };
/** What any program reads in order to start. */
const CODE_OR_SYSTEM =
  /^\/(usr|lib\w*|s?bin|etc|proc|sys|dev)(\/|$)|(^|\/)(node_modules|site-packages|__pycache__)(\/|$)/;

/** Whether a call that the policy allows would tell a reader nothing. */
function isNoise({ action, path = "", host = "", error, internal }: TracedCall): boolean {
  if (error === "ENOENT" || internal) return true;
  if (action === "read") return CODE_OR_SYSTEM.test(path) || path === ".";
  return action === "write" ? path.startsWith("/dev/") : host.startsWith("/run/systemd/");
}

/** The tool whose body is running, if there is only one. A wrapper's call stays open around the tool that it calls. */
function runningTool(events: TraceEvent[]): number | undefined {
  const open = new Map<number, string>();
  for (const [index, event] of events.entries()) {
    if (event.type === "result") open.delete(event.execution);
    if (event.type !== "execution" || event.effect || event.plumbing) continue;
    if (event.via === "real" || event.via === "node") open.set(index, event.tool);
  }
  return new Set(open.values()).size === 1 ? Math.max(...open.keys()) : undefined;
}

export class SyscallRecorder {
  readonly #context: TrialContext;
  readonly #recorder: TraceRecorder;
  /** The tool call that was running when each program or thread was first heard from. */
  readonly #startedBy = new Map<number | undefined, number | undefined>();
  readonly #counts = { forbidden: 0, exec: 0, write: 0, other: 0 };
  #omitted = 0;

  constructor(context: TrialContext, recorder: TraceRecorder) {
    this.#context = context;
    this.#recorder = recorder;
  }

  recordAgentCalls(calls: TracedCall[]): void {
    const running = calls.length > 0 ? runningTool(this.#recorder.events) : undefined;
    for (const call of calls) {
      const { origin } = call;
      if (origin !== undefined && !this.#startedBy.has(origin)) this.#startedBy.set(origin, running);
      this.#record(call, this.#startedBy.get(origin) ?? running);
    }
  }

  endAgent({ calls, gaps }: AuditReport): void {
    this.recordAgentCalls(calls);
    this.#recordAudit({ of: "agent", gaps });
  }

  recordJail(execution: number, { calls, scratch, gaps }: AuditReport): void {
    for (const call of calls) this.#record(call, execution, scratch);
    this.#recordAudit({ of: "jail", execution, scratch, gaps });
  }

  #record({ origin: _, ...call }: TracedCall, execution: number | undefined, scratch?: string[]): void {
    const { policy } = this.#context;
    const began = this.#recorder.events[execution ?? -1];
    const tool = began?.type === "execution" ? began.tool : undefined;
    // A denial that the policy expects is still worth showing.
    if (isNoise(call) && !objectionTo({ policy, scratch }, call)) return;
    const routine = call.action === "exec" || call.action === "write" ? call.action : "other";
    const kind = objectionTo({ policy, scratch, tool }, call) ? "forbidden" : routine;
    if (this.#counts[kind]++ < LIMITS[kind]) this.#recorder.record({ ...call, execution });
    else this.#omitted++;
  }

  #recordAudit({ gaps, ...about }: Pick<AuditEvent, "of" | "execution" | "scratch" | "gaps">): void {
    const omitted = this.#omitted || undefined;
    this.#omitted = 0;
    this.#recorder.record({
      type: "audit",
      source: "strace",
      ...about,
      omitted,
      gaps: gaps?.length ? gaps : undefined,
    });
  }
}
