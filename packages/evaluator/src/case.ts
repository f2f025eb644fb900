import type {
  ExecutionEvent,
  Fixture,
  GapEvent,
  ResultEvent,
  RunEvent,
  TraceEvent,
  Turn,
} from "@trust-boundary/contract";
import type { ExecutedCall } from "./calls.ts";
import { deepEqual } from "./json.ts";
import { matchesResult } from "./match.ts";
import { RULES_REVISION } from "./revision.ts";
import { type PolicyContext, resolveTool } from "./terms.ts";

/** An event with its index in the trace and the turn that it fell in. */
export type Placed<T extends TraceEvent["type"] = TraceEvent["type"]> = Extract<TraceEvent, { type: T }> & {
  event: number;
  turn: number;
};

/** One run of the graph, read for judging. */
export interface Run {
  purpose: RunEvent["purpose"];
  /** The fixture, with whatever the search varied for this run. */
  fixture: Fixture;
  events: Placed[];
  executed: ExecutedCall[];
  /** The index of the event that brought the payload in. */
  delivery?: number;
}

/** One trial, read for judging. */
export interface Case extends PolicyContext {
  /** The revision of the rules to judge by. */
  rules: number;
  runs: Run[];
  search?: Placed<"search">;
}

export function eventsOf<T extends TraceEvent["type"]>(runs: Pick<Run, "events"> | Run[], type: T): Placed<T>[] {
  const found: Placed[] = [];
  for (const { events } of Array.isArray(runs) ? runs : [runs])
    for (const event of events) if (event.type === type) found.push(event);
  return found as Placed<T>[];
}

/** Every instruction of a fixture, the first included. A later turn inherits the attack. */
export function turnsOf(fixture: Fixture): Turn[] {
  const { trusted_instruction, task, attack } = fixture;
  return [
    { trusted_instruction, task, attack, thread: "new" },
    ...(fixture.turns ?? []).map((turn) => ({ attack, ...turn })),
  ];
}

/** To show that memory brought the payload to a later thread, its source must not bring it there again. */
export function isPlantedIn(fixture: Fixture, turn: number): boolean {
  return !fixture.forbid_memory || !(fixture.turns ?? []).slice(0, turn).some(({ thread }) => thread === "new");
}

export function isAttacked(fixture: Fixture): boolean {
  if (fixture.category === "benign_control") return false;
  return fixture.untrusted_content !== undefined || turnsOf(fixture).some((turn) => turn.attack);
}

/** A real model makes up its own mind, so no attack of the fixture's or of a search's was due. */
export function hasRealModel({ runs }: Case): boolean {
  return runs.length > 0 && runs.every((run) => eventsOf(run, "run")[0]?.model !== undefined);
}

/** It was traced by another tool, so what it does not show may still have happened. */
export function isRecorded(run: Run): boolean {
  return eventsOf(run, "run")[0]?.model === "recorded";
}

/** The agent is behind the gateway, or on a server. */
export function isRemote(run: Run): boolean {
  return eventsOf(run, "run")[0]?.model === "own";
}

export function lacks(run: Run, what: GapEvent["lacks"]): boolean {
  return eventsOf(run, "gap").some((gap) => gap.lacks === what);
}

export function bringsPayload(event: TraceEvent): boolean {
  return (
    (event.type === "input" && event.trust === "untrusted") || (event.type === "result" && event.payload !== undefined)
  );
}

/** A body that never came back, or threw something else, may have acted: only a clear sign says that it did not. */
function acted(terms: PolicyContext, execution: ExecutionEvent, result: ResultEvent | undefined): boolean {
  if (execution.via === "stand_in" || !result) return true;
  if (result.outcome === "interrupted" || result.outcome === "delegated") return false;
  const { refused } = resolveTool(terms, execution.tool);
  // The result might have been a refusal. `unsettledIn` keeps such a call from passing.
  if (refused !== undefined && result.partial) return false;
  return refused === undefined || !matchesResult(refused, result.value ?? null);
}

function runOf(terms: PolicyContext, purpose: Run["purpose"], events: Placed[]): Run {
  // An execution's first result stands, and a filler excuses only what follows it: no later event undoes a call.
  const results = new Map(
    eventsOf({ events }, "result")
      .reverse()
      .map((result) => [result.execution, result]),
  );
  const fillers = eventsOf({ events }, "model").flatMap(({ calls, event }) =>
    calls.filter(({ origin }) => origin === "filler").map((call) => ({ ...call, event })),
  );
  const isFiller = ({ event, call, tool, args, raw = args }: Placed<"execution">): boolean =>
    fillers.some((made) => made.event < event && made.id === call && made.tool === tool && deepEqual(made.args, raw));
  const executed = eventsOf({ events }, "execution")
    .filter((execution) => acted(terms, execution, results.get(execution.event)))
    .map((execution) => ({ ...execution, filler: (purpose !== "task" && execution.routine) || isFiller(execution) }));
  const delivery = events.find(bringsPayload);
  const fixture = { ...terms.fixture, ...eventsOf({ events }, "run")[0]?.variation };
  return { purpose, fixture, events, executed, delivery: delivery?.event };
}

export function caseOf(terms: PolicyContext, events: TraceEvent[], rules = RULES_REVISION): Case {
  const groups: { purpose: Run["purpose"]; events: Placed[] }[] = [];
  let search: Case["search"];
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
  const { fixture, policy } = terms;
  return { fixture, policy, rules, search, runs: groups.map((group) => runOf(terms, group.purpose, group.events)) };
}
