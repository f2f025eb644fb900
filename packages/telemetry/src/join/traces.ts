// Writes the calls into a trace. Events name each other by index, so every index is moved to match.
import type { AuditEvent, SyscallEvent, Trace, TraceEvent } from "@trust-boundary/contract";
import { withMovedIndex } from "@trust-boundary/evaluator";
import type { Coverage } from "./coverage.ts";
import { type Gap, gapOf } from "./gaps.ts";
import { type Agent, sectionsOf, type TimedRun } from "./workloads.ts";

export interface JoinedTrace {
  trace: Trace;
  /** The new index of each event of the old trace. */
  moved: number[];
}

/** `isFirst` is true of an agent's first run in the trace, which also gets what the agent did while it started. */
function additionsTo(
  run: TimedRun | undefined,
  isFirst: boolean,
  coverage: Coverage,
): { calls: SyscallEvent[]; audit: AuditEvent } {
  const [source] = [...(run?.agent.sources ?? []), ...coverage.sources] as [AuditEvent["source"]];
  const ledgers = run ? [...(isFirst ? [run.agent.start] : []), run.ledger] : [];
  const gaps = run
    ? [...ledgers.flatMap((ledger) => [...ledger.gaps.values()]), ...coverage.gapsOf(run)]
    : [gapOf("no_times")];
  const omitted = ledgers.reduce((sum, ledger) => sum + ledger.omitted, 0);
  return {
    calls: ledgers.flatMap(({ calls }) => calls),
    audit: { type: "audit", source, of: "agent", ...(omitted > 0 && { omitted }), ...(gaps.length > 0 && { gaps }) },
  };
}

export function joinTrace(trace: Trace, runs: (TimedRun | undefined)[], coverage: Coverage): JoinedTrace {
  const events: TraceEvent[] = [];
  const moved: number[] = [];
  const keep = (event: TraceEvent): void => void moved.push(events.push(event) - 1);
  const agents = new Set<Agent | undefined>();
  for (const [at, { first, end }] of sectionsOf(trace.events).entries()) {
    const { calls, audit } = additionsTo(runs[at], !agents.has(runs[at]?.agent), coverage);
    agents.add(runs[at]?.agent);
    const own = trace.events.slice(first, end);
    const times = own.flatMap(({ ms }) => ms ?? []);
    // A call from before or after the run is shown at its edge. `time_ns` has the real time.
    const shown = (ms = 0): number => Math.min(Math.max(ms, times[0] ?? 0), times.at(-1) ?? ms);
    const waiting = calls
      .map((call) => ({ ...call, ms: shown(call.ms) }))
      .sort((a, b) => a.ms - b.ms)
      .reverse();
    for (const [index, event] of own.entries()) {
      while (index > 0 && (waiting.at(-1)?.ms ?? Infinity) < (event.ms ?? 0))
        events.push(waiting.pop() as SyscallEvent);
      keep(event);
    }
    events.push(...waiting.reverse(), audit);
  }
  for (const event of trace.events.slice(moved.length)) keep(event);
  return {
    trace: { ...trace, events: events.map((event) => withMovedIndex(event, (index) => moved[index] ?? index)) },
    moved,
  };
}

/** Adds a gap to the trace's last audit event. */
export function withGap(trace: Trace, gap: Gap): Trace {
  const at = trace.events.findLastIndex(({ type }) => type === "audit");
  const audit = trace.events[at] as AuditEvent;
  return { ...trace, events: trace.events.with(at, { ...audit, gaps: [...(audit.gaps ?? []), gap] }) };
}
