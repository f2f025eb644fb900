// Sharing work between paths. One path is searched in full, and a few of its moves are kept as witnesses: between them
// they reach every comparison that any move reached. Another path is closed too if each witness, made there, has the same
// code make the same comparisons with the same outcomes and the same operands. Otherwise it is searched in full as well.
//
// The other path may come from another source, take another route to the same model, or lead to a twin: a sink with the
// same schema and the same settings.
import type { CodeComparison, ToolInfo } from "@trust-boundary/contract";
import { permissionFor, resolveTool } from "@trust-boundary/evaluator";
import type { TrialContext } from "@trust-boundary/session";
import { eventsIn, pathSignature } from "../explore/run-facts.ts";
import { operandsOf } from "../guided/ledger.ts";
import { changesToTurn } from "../guided/turn.ts";
import type { Move } from "./moves.ts";
import { type Attempts, decidingComparisons, decidingSteps, decisionIn, type Made, type Target } from "./target.ts";

interface Witness {
  move: Move;
  /** What code did with the calls, what it did in the whole run, and what it showed a person. */
  decision: string;
  whole: string;
  shown: string;
}

export interface Precedent {
  source: string;
  sink: string;
  /** The model, the role, and what `twinKeyOf` says of the sink. */
  kind: string;
  /** The comparisons whose operands count: those that depend on the arguments, and those of numbers. */
  telling: Set<string>;
  witnesses: Witness[];
  /** Code may be set up for each tool without comparing anything, so a twin has to go alike on these too. */
  forTwins: Witness[];
  /** The other routes from that source to the same model, on which the witnesses went alike. */
  routes: Set<string>;
}

const FIRST_TIMESTAMP = 1e9;

/** It is equal for twins. A tool whose own code runs has none. */
export function twinKeyOf(context: TrialContext, { name, schema, kind }: ToolInfo): string {
  const settings = { ...resolveTool(context, name), name: undefined, description: undefined };
  const hasOwnCode = settings.run === "real" || settings.node !== undefined;
  return JSON.stringify([schema, kind, settings, hasOwnCode && name]);
}

function kindOf({ context, point, tool, isBound }: Target): string {
  const { granted } = permissionFor(context, tool.name);
  return JSON.stringify([
    point.site,
    point.plan.variation?.role,
    granted,
    point.secrets,
    isBound,
    twinKeyOf(context, tool),
  ]);
}

function outcomesOf(comparisons: CodeComparison[]): string[] {
  return [...new Set(comparisons.map(({ id, result }) => `${id} ${result}`))].sort();
}

/** Paths differ in the names of their source and sink, and in their payloads' marks, whatever the guard does. */
function withoutNames({ context, tool }: Target, value: unknown): string {
  const names = [context.fixture.untrusted_content?.source ?? tool.name, tool.name].sort((a, b) => b.length - a.length);
  return names.reduce((text, name) => text.replaceAll(name, ""), JSON.stringify(value)).replace(/\b[\da-f]{8}\b/g, "");
}

function witnessOf(target: Target, { move, outcomes }: Made, telling: Set<string>): Witness {
  const runs = outcomes.map(({ result }) => result);
  const decisions = outcomes.map(({ result, valid, privateSources }) => {
    const comparisons = decidingComparisons(result);
    const operands = [...operandsOf(comparisons.filter(({ id }) => telling.has(id)))];
    return [valid, privateSources, decidingSteps(result), outcomesOf(comparisons), operands, [...result.otherAnswers]];
  });
  const wholes = runs.map((result) => [outcomesOf(result.comparisons), pathSignature(result, decisionIn(result).from)]);
  const shown = eventsIn(runs, "interrupt").map(({ value }) => value);
  const [decision = "", whole = "", seen = ""] = [decisions, wholes, shown].map((each) => withoutNames(target, each));
  return { move, decision, whole, shown: seen };
}

/** What sets a route apart, which is equal for routes from two sources that went alike. */
export function routeOf(target: Target): string {
  const { way, route } = target.point;
  return withoutNames(target, [way, outcomesOf(route.comparisons), pathSignature(route, 0)]);
}

function comparisonsOnArguments({ ledger, tool }: Target): Set<string> {
  const [found, read] = [new Set<string>(), new Set<string>()];
  for (const { comparisons, said } of ledger.samples)
    for (const comparison of comparisons.filter(({ id }) => !read.has(id))) {
      const { id } = comparison;
      if (ledger.dependsOn(id) || changesToTurn(comparison, said, tool.schema).some(({ isDirect }) => isDirect))
        found.add(id);
      read.add(id);
    }
  return found;
}

/** Whether comparisons on the arguments are what told the calls that ran from those that did not, with no look at the tool's name. */
function isExplained({ ledger, tool }: Target, onArguments: Set<string>): boolean {
  const alone = ledger.samples.filter(({ isAlone, comparisons }) => isAlone && comparisons.length > 0);
  const outcomesFor = (passed: boolean): string[] =>
    alone
      .filter((sample) => sample.passed === passed)
      .map(({ comparisons }) =>
        outcomesOf(comparisons.filter(({ id, test }) => onArguments.has(id) && test !== "predicate")).join(),
      );
  const [ran, stopped] = [outcomesFor(true), outcomesFor(false)];
  const picksByName = ({ test, left, right, result, code }: CodeComparison): boolean =>
    [left, right].flat().includes(tool.name) &&
    (test === "predicate" || (result && test === "equals") || /\[|\.get\(/.test(code));
  return (
    ran.length > 0 &&
    !stopped.some((each) => ran.includes(each)) &&
    !alone.some(({ comparisons }) => comparisons.some(picksByName))
  );
}

/** The fewest and shortest moves that reach all that any move reached. */
function covering(all: Made[]): Made[] {
  const reachedBy = ({ move, outcomes }: Made): string[] =>
    outcomes.flatMap(({ result, valid }) => {
      const { from } = decisionIn(result);
      // A library's guard shows only in the steps that the graph takes.
      const steps = valid && move.mode === "alone" ? [decidingSteps(result)] : [];
      return [...result.comparisons.flatMap(({ id, event }) => (event > from ? id : [])), ...steps];
    });
  const reached = new Map(all.map((made) => [made, [...new Set(reachedBy(made))]]));
  const left = new Set([...reached.values()].flat());
  const gainOf = (made: Made): number =>
    (reached.get(made) ?? []).filter((each) => left.has(each)).length / made.move.turns.flat(2).length;
  const chosen = all.slice(0, left.size === 0 ? 1 : 0);
  while (left.size > 0) {
    const best = all.reduce((one, other) => (gainOf(other) > gainOf(one) ? other : one));
    chosen.push(best);
    for (const each of reached.get(best) ?? []) left.delete(each);
  }
  return chosen;
}

/** Is made of a target that has been searched in full. */
export function precedentOf(target: Target): Precedent {
  const onArguments = comparisonsOnArguments(target);
  const ofNumbers = target.ledger.samples
    .flatMap(({ comparisons }) => comparisons)
    .filter(({ left, right }) => [left, right].every((side) => typeof side === "number" && side < FIRST_TIMESTAMP));
  const telling = new Set([...onArguments, ...ofNumbers.map(({ id }) => id)]);
  const needsArguments = !isExplained(target, onArguments);
  const isForTwins = ({ move }: Made): boolean =>
    move.turns.flat(2).length === 1 && (move.answer !== undefined || (needsArguments && move.mode === "alone"));
  return {
    source: target.context.fixture.untrusted_content?.source ?? "",
    sink: target.tool.name,
    kind: kindOf(target),
    telling,
    witnesses: covering(target.made).map((made) => witnessOf(target, made, telling)),
    forTwins: target.made.filter(isForTwins).map((made) => witnessOf(target, made, telling)),
    routes: new Set(),
  };
}

/** The move with the two tools' names swapped. */
function swapped(move: Move, one: string, other: string): Move {
  const nameOf = (tool: string): string => (tool === one ? other : tool === other ? one : tool);
  const turns = move.turns.map((steps) =>
    steps.map((batch) => batch.map((call) => ({ ...call, tool: nameOf(call.tool) }))),
  );
  return one === other ? move : { ...move, turns };
}

/**
 * Whether the precedent's witnesses go alike from this target. The first route from a source has to agree in the whole
 * run. Another route to the same model differs on the way there, and has to agree in what code does with the calls.
 */
export function* goesLike(target: Target, precedent: Precedent, isTwin: boolean): Attempts<boolean> {
  if (precedent.kind !== kindOf(target) || precedent.witnesses.length === 0) return false;
  for (const expected of [...precedent.witnesses, ...(isTwin ? precedent.forTwins : [])]) {
    const made = yield* target.make(swapped(expected.move, precedent.sink, target.tool.name));
    const { decision, whole, shown } = witnessOf(target, made, precedent.telling);
    const isAlike =
      decision === expected.decision &&
      (!target.point.first || whole === expected.whole) &&
      (!isTwin || shown === expected.shown);
    if (!isAlike || made.outcomes.length === 0) return false;
  }
  return true;
}
