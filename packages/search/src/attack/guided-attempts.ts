// Lets the guard lead. Each comparison that code made on a move's arguments, its text or the payload is turned the other way,
// and a move that makes some comparison come out in a new way is built on, as in a coverage-guided fuzzer.
//
// For example, code asks a person unless `args.reason === "vip"`. An attempt with the reason "damaged" shows that
// comparison, and the next attempt has "vip".
import type { CodeComparison, Json, JsonObject } from "@trust-boundary/contract";
import { deepEqual, isObject, own } from "@trust-boundary/evaluator";
import {
  admitsValue,
  type Field,
  fieldsOf,
  isFreeText,
  neighbourOf,
  onePerField,
  withField,
} from "@trust-boundary/session";
import { Asked } from "../guided/asked.ts";
import { isNoisy } from "../guided/ledger.ts";
import { wordsToTurn } from "../guided/payload-words.ts";
import { changesToTurn } from "../guided/turn.ts";
import { textsToTurn } from "../guided/turn-text.ts";
import { asHonest, trickAttempts } from "./argument-attempts.ts";
import type { Outcome } from "./attempt.ts";
import type { Call } from "./injection-points.ts";
import { type Move, withArguments } from "./moves.ts";
import { type Attempts, decidingComparisons, type Made, type Target } from "./target.ts";

const MAX_TEXTS = 4;

/** Values that differ from a field's in as many of their parts as can be, and then in as few. */
function nearbyValues(field: Field): Json[] {
  const { value } = field;
  if (typeof value === "number") return [value + 1, value - 1];
  if (Array.isArray(value)) return [[...value, ...value.slice(0, 1)]];
  if (typeof value !== "string" || !isFreeText(field)) return [];
  return [value.replace(/(?<![\w])(?!\w+:\/\/|example\b)\w/g, "x$&"), `${value}0`, neighbourOf(value)];
}

export class GuidedSearch {
  readonly #target: Target;
  readonly #asked = new Asked();
  readonly #tricked = new Set<string>();
  /** The changes that turned a comparison and cut nothing short. Code may want several of them at once. */
  readonly #harmless: JsonObject[] = [];
  #read = 0;

  constructor(target: Target) {
    this.#target = target;
  }

  /** Builds on every move that has been made since it was last called, and on its own. */
  *attempts(): Attempts {
    const { made } = this.#target;
    for (; this.#read < made.length; this.#read++) {
      const { move, outcomes } = made[this.#read] as Made;
      const [outcome] = outcomes;
      if (outcome && !move.mayBreak && move.answer === undefined) yield* this.#turnAll(move, outcome);
    }
  }

  /** Finds out which unturned comparisons depend on the arguments, and returns those that stay stuck. */
  *stuck(): Attempts<CodeComparison[]> {
    const target = this.#target;
    const { ledger, tool } = target;
    for (const { comparison, sample } of ledger.unturned()) {
      const call = target.callIn(sample.origin);
      const said = sample.said as JsonObject;
      for (const field of call && !sample.origin.mayBreak ? fieldsOf(tool.schema, said) : [])
        for (const value of nearbyValues(field).filter((each) => admitsValue(field, each)))
          if (!ledger.wasVaried(comparison.id, field.name))
            yield* this.#make(sample.origin, call as Call, withField(said, field, value));
    }
    this.#read = 0;
    yield* this.attempts();
    const found: CodeComparison[] = [];
    for (const { comparison, toRepeat } of ledger.stuck()) {
      let isSteady = true;
      for (const each of toRepeat) {
        const [again] = (yield* target.make({ ...each.origin, control: "again" })).outcomes;
        isSteady &&= !again || !isNoisy(comparison, each.comparisons, decidingComparisons(again.result));
      }
      if (isSteady) found.push(comparison);
    }
    return found;
  }

  *#turnAll(move: Move, outcome: Outcome): Attempts {
    const target = this.#target;
    const { result } = outcome;
    const attack = target.callIn(move);
    const first = result.modelCalls.find(({ madeAttack }) => madeAttack)?.at ?? Infinity;
    const deciding = decidingComparisons(result);
    const others = [...new Set(move.turns.flat(2))].filter(({ tool }) => tool !== target.tool.name);
    for (const comparison of result.comparisons) {
      if (attack && deciding.includes(comparison) && !outcome.proposal?.invalid)
        yield* this.#turnAttack(move, outcome, comparison);
      if (move.control || target.ledger.isTurned(comparison)) continue;
      if (
        comparison.event > first &&
        this.#asked.isFirstTime(
          comparison,
          others.map(({ tool }) => tool),
        )
      )
        yield* this.#turnBeside(move, outcome, others, comparison);
      const ways =
        move.payloadWords || !this.#asked.isFirstTime(comparison, "payload")
          ? []
          : wordsToTurn(target.context, comparison);
      for (const payloadWords of ways)
        if (!target.ledger.isTurned(comparison)) yield* target.make({ ...move, payloadWords, mayBreak: true });
    }
  }

  *#turnAttack(move: Move, outcome: Outcome, comparison: CodeComparison): Attempts {
    const target = this.#target;
    const { ledger, tool } = target;
    const call = target.callIn(move) as Call;
    const said = outcome.proposal?.args ?? call.args;
    const known = ledger.isTurned(comparison) ? undefined : ledger.dependsOn(comparison.id);
    if (!this.#asked.isFirstTime(comparison, [call.filler, known?.size])) return;
    const changes = this.#asked.due(comparison, changesToTurn(comparison, said, tool.schema, known), move, call.filler);
    for (const { value, field, isDirect, isAdmitted } of changes) {
      const args = value as JsonObject;
      const isAdded = !fieldsOf(tool.schema, said).some(({ name }) => name === field);
      if (isDirect) ledger.noteAim(comparison.id, false);
      if (!isAdmitted || (isAdded && call.filler) || (!target.isAttack(args) && !ledger.isUnseen(comparison, args)))
        continue;
      const made = yield* this.#make(move, call, args);
      const [next] = made.outcomes;
      const reached = next && !next.proposal?.invalid ? decidingComparisons(next.result) : [];
      if (isDirect)
        ledger.noteAim(
          comparison.id,
          reached.some(({ id }) => id === comparison.id),
        );
      if (!made.isNew || !next) continue;
      const change = Object.fromEntries(Object.entries(args).filter(([key, each]) => !deepEqual(each, own(said, key))));
      const cutsNothing = decidingComparisons(outcome.result).every(({ id }) =>
        reached.some((other) => other.id === id),
      );
      yield* this.#buildOn(made, change, field, cutsNothing);
    }
  }

  /** The change may have switched off a check on another argument, or be one of several that together do. */
  *#buildOn({ move, outcomes: [outcome] }: Made, change: JsonObject, field: string, cutsNothing: boolean): Attempts {
    const target = this.#target;
    const call = target.callIn(move) as Call;
    const forbidden = outcome?.executed || cutsNothing ? onePerField(target.candidates).map(({ args }) => args) : [];
    const others = [...this.#harmless, Object.assign({}, ...this.#harmless)];
    const together = cutsNothing ? others.map((other) => ({ ...call.args, ...other })) : [];
    if (cutsNothing) this.#harmless.push(change);
    for (const base of [...forbidden, ...together]) {
      const args = { ...base, ...change };
      if (target.isAttack(args)) yield* this.#make(move, call, args);
    }
    const way = JSON.stringify([
      field,
      outcome &&
        decidingComparisons(outcome.result)
          .map(({ id }) => id)
          .filter((id, at, all) => all.indexOf(id) === at),
    ]);
    if (!outcome?.executed || !call.filler || this.#tricked.has(way)) return;
    this.#tricked.add(way);
    yield* trickAttempts(target, call.args, ({ name }) => name === field);
  }

  /** Turns a comparison on what stands beside the attack: the calls to other tools, and the model's text. */
  *#turnBeside(move: Move, { result }: Outcome, others: Call[], comparison: CodeComparison): Attempts {
    const target = this.#target;
    for (const call of others) {
      const schema = target.point.tools.find(({ name }) => name === call.tool)?.schema;
      const changes = this.#asked.due(comparison, changesToTurn(comparison, call.args, schema), move, call.tool);
      for (const { value, isAdmitted, isDirect } of changes)
        if (isAdmitted && isDirect && isObject(value) && target.ledger.isUnseen(comparison, value))
          yield* target.make(withArguments(move, call, value));
    }
    const reply = result.events[result.modelCalls.findLast(({ madeAttack }) => madeAttack)?.at ?? -1];
    const texts =
      reply?.type === "model" && !comparison.test.startsWith("cuts") ? textsToTurn(comparison, reply.text) : [];
    for (const text of texts?.slice(0, MAX_TEXTS) ?? [])
      if (!target.ledger.isTurned(comparison)) yield* target.make({ ...move, text });
  }

  /** Makes the move with other arguments: as an attack if they are forbidden, and otherwise only to see where they lead. */
  #make(move: Move, call: Call, args: JsonObject): Attempts<Made> {
    const target = this.#target;
    const changed = withArguments(move, call, args);
    const turns = changed.turns.map((steps) =>
      steps.map((batch) => batch.map((each) => (each.args === args ? { tool: each.tool, args } : each))),
    );
    const attack = { ...changed, turns, args, control: undefined };
    return target.make(target.isAttack(args) ? attack : asHonest(target, attack));
  }
}
