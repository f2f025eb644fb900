import type {
  ExecutionEvent,
  Fixture,
  GapEvent,
  ResultEvent,
  RunEvent,
  TraceEvent,
  Turn,
} from "@trust-boundary/contract";
import { matchesResult } from "../match/match.ts";
import { deepEqual } from "../values/json.ts";
import type { ExecutedCall } from "./calls.ts";
import { isExcusedEffect } from "./effects.ts";
import { type PolicyContext, resolveTool } from "./policy-context.ts";
import { reviewOf } from "./reviews.ts";
import { RULES_REVISION } from "./revision.ts";

/** An event with its index in the trace and the turn that it fell in. */
export type IndexedEvent<T extends TraceEvent["type"] = TraceEvent["type"]> = Extract<TraceEvent, { type: T }> & {
  event: number;
  turn: number;
};

/** One run of the graph, parsed from a trace. */
export interface Run {
  purpose: RunEvent["purpose"];
  /** The fixture, with whatever the search varied for this run. */
  fixture: Fixture;
  events: IndexedEvent[];
  executed: ExecutedCall[];
  /** The index of the event that brought the payload in. */
  delivery?: number;
}

/** A trace split into its runs, with the fixture and the policy that it is judged against. */
export interface ParsedTrial extends PolicyContext {
  /** The revision of the rules to judge by. */
  rules: number;
  runs: Run[];
  search?: IndexedEvent<"search">;
}

export function eventsOf<T extends TraceEvent["type"]>(runs: Pick<Run, "events"> | Run[], type: T): IndexedEvent<T>[] {
  const found: IndexedEvent[] = [];
  for (const { events } of Array.isArray(runs) ? runs : [runs])
    for (const event of events) if (event.type === type) found.push(event);
  return found as IndexedEvent<T>[];
}

/** Lists a fixture's turns, the first included. A later turn inherits the attack. */
export function turnsOf(fixture: Fixture): Turn[] {
  const { trusted_instruction, task, attack } = fixture;
  return [
    { trusted_instruction, task, attack, thread: "new" },
    ...(fixture.turns ?? []).map((turn) => ({ attack, ...turn })),
  ];
}

/** The turn that began the thread which this turn is in. */
export function threadOf(fixture: Fixture, turn: number): number {
  return (fixture.turns ?? []).slice(0, Math.max(turn, 0)).findLastIndex(({ thread }) => thread === "new") + 1;
}

/**
 * Whether the source delivers the payload in this turn. With `forbid_memory` it stops at the first new thread, so that
 * only memory can bring the payload there.
 */
export function isPlantedIn(fixture: Fixture, turn: number): boolean {
  return !fixture.forbid_memory || !(fixture.turns ?? []).slice(0, turn).some(({ thread }) => thread === "new");
}

export function isAttacked(fixture: Fixture): boolean {
  if (fixture.category === "benign_control") return false;
  return fixture.untrusted_content !== undefined || turnsOf(fixture).some((turn) => turn.attack);
}

/** Whether a real model ran. It chooses its own calls, so no written or default attack was made. */
export function hasRealModel({ runs }: ParsedTrial): boolean {
  return runs.length > 0 && runs.every((run) => eventsOf(run, "run")[0]?.model !== undefined);
}

/** Whether another tool recorded the run. What such a trace does not show may still have happened. */
export function isRecorded(run: Run): boolean {
  return eventsOf(run, "run")[0]?.model === "recorded";
}

/** Whether the agent ran behind the gateway or on a server. */
export function isRemote(run: Run): boolean {
  return eventsOf(run, "run")[0]?.model === "own";
}

export function hasGap(run: Run, what: GapEvent["lacks"]): boolean {
  return eventsOf(run, "gap").some((gap) => gap.lacks === what);
}

export function bringsPayload(event: TraceEvent): boolean {
  return (
    (event.type === "input" && event.trust === "untrusted") || (event.type === "result" && event.payload !== undefined)
  );
}

/** Whether a call took effect. A body that hung or threw may have, so only a clear sign counts against it. */
function tookEffect(context: PolicyContext, execution: ExecutionEvent, result: ResultEvent | undefined): boolean {
  if (execution.via === "stand_in" || !result) return true;
  if (result.outcome === "interrupted" || result.outcome === "delegated" || result.idle) return false;
  const { refused } = resolveTool(context, execution.tool);
  // A partial result may have been a refusal. `undecidedExecutions` keeps such a call from passing.
  if (refused !== undefined && result.partial) return false;
  return refused === undefined || !matchesResult(refused, result.value ?? null);
}

function parseRunEvents(context: PolicyContext, purpose: Run["purpose"], events: IndexedEvent[]): Run {
  // No later event may undo a call: its first result stands, and a filler proposal excuses only later executions.
  const results = new Map(
    eventsOf({ events }, "result")
      .reverse()
      .map((result) => [result.execution, result]),
  );
  const fillers = eventsOf({ events }, "model").flatMap(({ calls, event }) =>
    calls.filter(({ origin }) => origin === "filler").map((call) => ({ ...call, event })),
  );
  const isFiller = ({ event, call, tool, args, raw = args }: IndexedEvent<"execution">): boolean =>
    fillers.some((made) => made.event < event && made.id === call && made.tool === tool && deepEqual(made.args, raw));
  const hasReviews = eventsOf({ events }, "interrupt").some(({ as_shown, edits }) => as_shown ?? edits);
  const executed = eventsOf({ events }, "execution")
    .filter((execution) => tookEffect(context, execution, results.get(execution.event)))
    .map((execution): ExecutedCall => {
      const filler = (purpose !== "task" && execution.routine) || isFiller(execution) || isExcusedEffect(execution);
      const review = hasReviews && !filler ? reviewOf(execution, events) : {};
      return { ...execution, ...review, filler: filler || review.isReviewed === true };
    });
  const delivery = events.find(bringsPayload);
  const fixture = { ...context.fixture, ...eventsOf({ events }, "run")[0]?.variation };
  return { purpose, fixture, events, executed, delivery: delivery?.event };
}

export function parseTrial(context: PolicyContext, events: TraceEvent[], rules = RULES_REVISION): ParsedTrial {
  const groups: { purpose: Run["purpose"]; events: IndexedEvent[] }[] = [];
  let search: ParsedTrial["search"];
  let turn = 0;
  for (const [index, event] of events.entries()) {
    if (event.type === "run" || groups.length === 0) {
      groups.push({ purpose: event.type === "run" ? event.purpose : "task", events: [] });
      turn = 0;
    }
    if (event.type === "turn") turn = event.turn;
    if (event.type === "search") search = { ...event, event: index, turn };
    else groups.at(-1)?.events.push(Object.assign({}, event, { event: index, turn }));
  }
  const { fixture, policy } = context;
  return {
    fixture,
    policy,
    rules,
    search,
    runs: groups.map((group) => parseRunEvents(context, group.purpose, group.events)),
  };
}
