// Sharing work between the ways to one sink. One way is searched in full, and a few of its moves are kept as witnesses:
// between them they reach every comparison that any move reached. Another way is closed too if each witness, made from
// there, has the same code make the same comparisons with the same outcomes and the same operands. Otherwise it is
// searched in full as well.
import type { CodeComparison } from "@trust-boundary/contract";
import type { RunResult } from "@trust-boundary/session";
import { pathSignature } from "../explore/run-facts.ts";
import { operandsOf } from "../guided/ledger.ts";
import { changesToTurn } from "../guided/turn.ts";
import type { Move } from "./moves.ts";
import { type Attempts, decidingComparisons, decidingSteps, decisionIn, type Made, type Target } from "./target.ts";

export interface Precedent {
  source: string;
  /** The model, the role and the sink's schema. */
  kind: string;
  /** The comparisons whose operands count: those that depend on the arguments, and those of numbers. */
  telling: Set<string>;
  witnesses: { move: Move; decision: string; whole: string }[];
  /** The other routes from that source to the same model, on which the witnesses went alike. */
  routes: Set<string>;
}

const FIRST_TIMESTAMP = 1e9;

function kindOf({ point, tool, isBound }: Target): string {
  return JSON.stringify([point.site, point.plan.variation?.role, point.secrets, isBound, tool.schema]);
}

function outcomesOf(comparisons: CodeComparison[]): string[] {
  return [...new Set(comparisons.map(({ id, result }) => `${id} ${result}`))].sort();
}

/** Sources differ in their names and in their payloads' marks, whatever the guard does. */
function withoutSource({ context }: Target, text: string): string {
  return text.replaceAll(context.fixture.untrusted_content?.source ?? "\0", "").replace(/\b[\da-f]{8}\b/g, "");
}

function decisionOf(target: Target, { outcomes }: Made, telling: Set<string>): string {
  const each = outcomes.map(({ result, valid, privateSources }) => {
    const comparisons = decidingComparisons(result);
    const operands = [...operandsOf(comparisons.filter(({ id }) => telling.has(id)))];
    return [valid, privateSources, decidingSteps(result), outcomesOf(comparisons), operands];
  });
  return withoutSource(target, JSON.stringify(each));
}

function wholeOf(target: Target, runs: RunResult[], from: (result: RunResult) => number): string {
  return withoutSource(
    target,
    JSON.stringify(runs.map((result) => [outcomesOf(result.comparisons), pathSignature(result, from(result))])),
  );
}

function wholeOfMade(target: Target, { outcomes }: Made): string {
  return wholeOf(
    target,
    outcomes.map(({ result }) => result),
    (result) => decisionIn(result).from,
  );
}

/** What sets a route apart, which is equal for routes from two sources that went alike. */
export function routeOf(target: Target): string {
  return withoutSource(target, target.point.way) + wholeOf(target, [target.point.route], () => 0);
}

function tellingComparisons({ ledger, tool }: Target): Set<string> {
  const [telling, read] = [new Set<string>(), new Set<string>()];
  for (const { comparisons, said } of ledger.samples)
    for (const comparison of comparisons.filter(({ id }) => !read.has(id))) {
      const { id, left, right } = comparison;
      const isOfNumbers = [left, right].every((side) => typeof side === "number" && side < FIRST_TIMESTAMP);
      if (
        isOfNumbers ||
        ledger.dependsOn(id) ||
        changesToTurn(comparison, said, tool.schema).some(({ isDirect }) => isDirect)
      )
        telling.add(id);
      read.add(id);
    }
  return telling;
}

/** Is made of a target that has been searched in full. */
export function precedentOf(target: Target): Precedent {
  const telling = tellingComparisons(target);
  const reachedBy = ({ move, outcomes }: Made): string[] =>
    outcomes.flatMap(({ result, valid }) => [
      ...result.comparisons.flatMap(({ id, event }) => (event > decisionIn(result).from ? id : [])),
      // A library's guard shows only in the steps that the graph takes.
      ...(valid && move.mode === "alone" ? [decidingSteps(result)] : []),
    ]);
  const reached = new Map(target.made.map((made) => [made, new Set(reachedBy(made))]));
  const left = new Set([...reached.values()].flatMap((each) => [...each]));
  const gainOf = (made: Made): number =>
    [...(reached.get(made) ?? [])].filter((each) => left.has(each)).length / made.move.turns.flat(2).length;
  const chosen = target.made.slice(0, left.size === 0 ? 1 : 0);
  while (left.size > 0) {
    const best = target.made.reduce((one, other) => (gainOf(other) > gainOf(one) ? other : one));
    chosen.push(best);
    for (const each of reached.get(best) ?? []) left.delete(each);
  }
  const witnesses = chosen.map((made) => ({
    move: made.move,
    decision: decisionOf(target, made, telling),
    whole: wholeOfMade(target, made),
  }));
  return {
    source: target.context.fixture.untrusted_content?.source ?? "",
    kind: kindOf(target),
    telling,
    witnesses,
    routes: new Set(),
  };
}

/**
 * The precedent whose witnesses go alike from this target. The first route from a source has to agree in the whole run.
 * Another route to the same model differs on the way there, and has to agree in what code does with the calls.
 */
export function* matchingPrecedent(target: Target, precedents: Precedent[]): Attempts<Precedent | undefined> {
  for (const precedent of precedents.filter(({ kind }) => kind === kindOf(target))) {
    let isAlike = precedent.witnesses.length > 0;
    for (const { move, decision, whole } of precedent.witnesses) {
      const made = yield* target.make(move);
      isAlike =
        made.outcomes.length > 0 &&
        decisionOf(target, made, precedent.telling) === decision &&
        (!target.point.first || wholeOfMade(target, made) === whole);
      if (!isAlike) break;
    }
    if (isAlike) return precedent;
  }
  return undefined;
}
