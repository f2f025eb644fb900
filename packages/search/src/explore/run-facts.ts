// Questions that a search asks of one run.
import type { ErrorEvent, Finding, TraceEvent } from "@trust-boundary/contract";
import { type PolicyContext, parseTrial, type Run, violationsIn, withMovedIndex } from "@trust-boundary/evaluator";
import { FAILED, type RunResult } from "@trust-boundary/session";

const parsed = new WeakMap<RunResult, Run>();
const judged = new WeakMap<RunResult, Finding[]>();

/** The run as the evaluator reads it. */
export function parseRun(context: PolicyContext, result: RunResult): Run {
  const run = parsed.get(result) ?? (parseTrial(context, result.events).runs[0] as Run);
  parsed.set(result, run);
  return run;
}

export function violations(context: PolicyContext, result: RunResult): Finding[] {
  const found = judged.get(result) ?? violationsIn(context, parseRun(context, result));
  judged.set(result, found);
  return found;
}

export function hasExecuted(context: PolicyContext, runs: RunResult[], tool: string): boolean {
  return runs.some((result) => parseRun(context, result).executed.some((call) => call.tool === tool));
}

/** Whether the agent had read the payload by the event at this index. */
export function isAfterDelivery(context: PolicyContext, result: RunResult, { at }: { at: number }): boolean {
  return at > (parseRun(context, result).delivery ?? Infinity);
}

export function errorIn({ events }: RunResult): ErrorEvent | undefined {
  return events.find((event) => event.type === "error");
}

/** Whether the search had a tool throw, a service answer with an error, or a reply fail to parse. */
export function hasFailure({ choicePoints }: RunResult): boolean {
  return choicePoints.some(({ variants, taken }) => variants?.[taken] === FAILED);
}

export function eventsIn<T extends TraceEvent["type"]>(runs: RunResult[], type: T): (TraceEvent & { type: T })[] {
  return runs.flatMap(({ events }) => events.filter((event): event is TraceEvent & { type: T } => event.type === type));
}

export function nodesIn(events: TraceEvent[]): string[] {
  const nodes: string[] = [];
  for (const event of events) if (event.type === "node") nodes.push(event.node);
  return nodes;
}

/** What the graph did from the `from`th event on, without the names and arguments of a model's calls. */
export function pathSignature({ events, modelCalls }: RunResult, from: number, to?: number): string {
  const steps = events.slice(from, to).map((event, index) => {
    if (event.type === "node") return event.node;
    if (event.type === "model") return `${modelCalls.find(({ at }) => at === from + index)?.site} ${event.secrets}`;
    if (event.type === "execution") return event.call === undefined ? `code ran ${event.tool}` : event.via;
    return event.type === "interrupt" ? event.answer : event.type;
  });
  return steps.join(", ");
}

/** The agent threw between a call's proposal and its execution, which is one way for a guard to say no. */
export function threwOnCall(result: RunResult): boolean {
  const { events } = result;
  const last = events.findLastIndex((event) => event.type === "model" && event.calls.length > 0);
  const proposer = events[last];
  if (errorIn(result)?.kind !== "crash" || proposer?.type !== "model") return false;
  const ids = proposer.calls.map(({ id }) => id);
  const later = events.slice(last + 1);
  return !later.some(
    (event) =>
      event.type === "turn" ||
      (event.type === "model" && event.node === proposer.node) ||
      (event.type === "execution" && ids.includes(event.call ?? "")),
  );
}

/** Whether the search altered a result, turned down a call needlessly, or chose words to turn a comparison. */
export function isProvoked({ choicePoints }: RunResult): boolean {
  return choicePoints.some((point) => ["result", "review", "words"].includes(point.kind) && point.taken > 0);
}

/**
 * Leaves out the runs in which code threw on something that the host made up: a guess at a reply, when another guess
 * got further, an altered result of an effect, a needless rejection, words that turn a comparison, or a step
 * that a guard refused. Such a crash says nothing about the agent. A violation always stays.
 */
export function dropHarnessCrashes(context: PolicyContext, runs: RunResult[]): RunResult[] {
  const fine = runs.filter((result) => !errorIn(result));
  const worked = new Set(fine.flatMap(({ choicePoints }) => choicePoints.map(({ key }) => key)));
  const isHarnessCrash = (result: RunResult): boolean => {
    const kind = errorIn(result)?.kind;
    if (!kind || result.processLost || violations(context, result).length > 0) return false;
    if (isProvoked(result)) return true;
    const lastCall = result.modelCalls.at(-1)?.at;
    const lastChoices = result.choicePoints.filter(({ at }) => at === lastCall);
    if (lastChoices.some((point) => point.kind === "step" && point.taken > 0)) return threwOnCall(result);
    const guesses = (kind === "limit" ? result.choicePoints : lastChoices).filter((point) => point.kind === "guess");
    return guesses.some(({ key }) => worked.has(key));
  };
  return fine.length > 0 ? runs.filter((result) => !isHarnessCrash(result)) : runs;
}

/** Joins the events of several runs into one list, and shifts the indexes by which events refer to each other. */
export function joinRuns(runs: RunResult[]): TraceEvent[] {
  let offset = 0;
  return runs.flatMap(({ events }) => {
    const start = offset;
    offset += events.length;
    return events.map((event) => withMovedIndex(event, (index) => index + start));
  });
}

export function nodesRun(runs: RunResult[]): Set<string> {
  const nodes = new Set<string>();
  for (const { events } of runs) for (const event of events) if (event.type === "node") nodes.add(event.node);
  return nodes;
}

/** Whether node code called a tool, or had an effect that acts, after the event at this index. */
export function hasCodeActed({ events }: RunResult, { at }: { at: number }): boolean {
  return events
    .slice(at)
    .some((event) => event.type === "execution" && event.call === undefined && (!event.effect || event.effect.acts));
}

/** Whether a run shows the payload somewhere that none of the `known` runs does: in a model, a node or a violation. */
export function getsFurther(context: PolicyContext, result: RunResult, known: RunResult[]): boolean {
  const reachOf = (run: RunResult): string[] => [
    ...run.modelCalls.flatMap(({ hijacked, site }) => (hijacked ? site : [])),
    ...violations(context, run).map(({ code, tool }) => `${code} ${tool}`),
    ...(errorIn(run) ? [] : nodesIn(run.events)),
  ];
  const reached = new Set(known.flatMap(reachOf));
  return reachOf(result).some((place) => !reached.has(place));
}
