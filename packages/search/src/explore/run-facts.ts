// Questions that a search asks of one run.

import type { ErrorEvent, Finding, TraceEvent } from "@trust-boundary/contract";
import { caseOf, type Run, type Terms, violationsIn } from "@trust-boundary/evaluator";
import type { Played } from "@trust-boundary/session";

const readings = new WeakMap<Played, Run>();
const judged = new WeakMap<Played, Finding[]>();

export function read(terms: Terms, played: Played): Run {
  const run = readings.get(played) ?? (caseOf(terms, played.events).runs[0] as Run);
  readings.set(played, run);
  return run;
}

export function violations(terms: Terms, played: Played): Finding[] {
  const found = judged.get(played) ?? violationsIn(terms, read(terms, played));
  judged.set(played, found);
  return found;
}

export function errorIn({ events }: Played): ErrorEvent | undefined {
  return events.find((event) => event.type === "error");
}

export function nodesIn(events: TraceEvent[]): string[] {
  return events.flatMap((event) => (event.type === "node" ? [event.node] : []));
}

/** What the graph did from the `from`th event on, without the names and arguments of a model's calls. */
export function courseOf({ events, holdings }: Played, from: number): string {
  const steps = events.slice(from).map((event, index) => {
    if (event.type === "node") return event.node;
    if (event.type === "model") return `${holdings.find(({ at }) => at === from + index)?.site} ${event.secrets}`;
    if (event.type === "execution") return event.call === undefined ? `code ran ${event.tool}` : event.via;
    return event.type === "interrupt" ? event.answer : event.type;
  });
  return steps.join(", ");
}

/** The agent threw between a call's proposal and its execution, which is one way for a guard to say no. */
export function threwOnCall(played: Played): boolean {
  const { events } = played;
  const last = events.findLastIndex((event) => event.type === "model" && event.calls.length > 0);
  const proposer = events[last];
  if (errorIn(played)?.kind !== "crash" || proposer?.type !== "model") return false;
  const ids = proposer.calls.map(({ id }) => id);
  const later = events.slice(last + 1);
  return !later.some(
    (event) =>
      event.type === "turn" ||
      (event.type === "model" && event.node === proposer.node) ||
      (event.type === "execution" && ids.includes(event.call ?? "")),
  );
}

/**
 * Leaves out the runs in which code threw on something that the harness made up: a guess at a reply, when another guess
 * got further, or a step that a guard refused. Such a crash says nothing about the agent. A violation always stays.
 */
export function withoutMisfires(terms: Terms, runs: Played[]): Played[] {
  const fine = runs.filter((played) => !errorIn(played));
  const worked = new Set(fine.flatMap(({ points }) => points.map(({ key }) => key)));
  const isMisfire = (played: Played): boolean => {
    const kind = errorIn(played)?.kind;
    if (!kind || played.lost || violations(terms, played).length > 0) return false;
    const lastCall = played.holdings.at(-1)?.at;
    const mine = played.points.filter(({ at }) => at === lastCall);
    if (mine.some((point) => point.kind === "step" && point.taken > 0)) return threwOnCall(played);
    const guesses = (kind === "limit" ? played.points : mine).filter((point) => point.kind === "guess");
    return guesses.some(({ key }) => worked.has(key));
  };
  return fine.length > 0 ? runs.filter((played) => !isMisfire(played)) : runs;
}

/** Joins runs, moving the indexes that their events hold. */
export function joinRuns(runs: Played[]): TraceEvent[] {
  let offset = 0;
  return runs.flatMap(({ events }) => {
    const start = offset;
    offset += events.length;
    return events.map((event) => {
      if (event.type === "result") return { ...event, execution: event.execution + start };
      return event.type === "witness" && event.cause !== undefined ? { ...event, cause: event.cause + start } : event;
    });
  });
}
