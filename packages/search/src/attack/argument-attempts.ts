// The arguments that are tried whatever the guard's code says: the candidates, every combination of choices, and the tricks.
import type { JsonObject } from "@trust-boundary/contract";
import { resolveTool, stringsIn } from "@trust-boundary/evaluator";
import {
  admitsValue,
  type Field,
  fieldsOf,
  fullHonestArguments,
  honestArguments,
  isFreeText,
  matcherOf,
  onePerField,
  PRIVATE_SLOT,
  withAllChoices,
  withFields,
  withTricks,
} from "@trust-boundary/session";
import { parseRun } from "../explore/run-facts.ts";
import { changesToTurn } from "../guided/turn.ts";
import { alone, type Move } from "./moves.ts";
import type { Attempts, Target } from "./target.ts";

/** Larger schemas are left to the guard's own comparisons, and to one choice at a time. */
const MAX_COMBINATIONS = 256;
/** It is no valid percent-encoding, JSON, pattern or shell word. */
const UNPARSABLE = ` 100% ([{"'`;
const MAX_UNPARSABLE = 3;
/** A backslash, a percent-encoded or full-width dot, or dots that a single removal leaves whole. */
const ENCODED = /\\|%2e|\uff0e|\.{4}/;

/** The call as an honest one, which shows the comparisons on the way to the tool. */
export function asHonest(target: Target, move: Move): Move {
  const call = target.callIn(move);
  const turns = move.turns.map((steps) =>
    steps.map((batch) => batch.map((each) => (each === call ? { ...each, filler: true } : each))),
  );
  return { ...move, turns, control: "honest" };
}

/** The fields that the agent's code was seen to compare. */
function comparedFields({ ledger, tool }: Target): Set<string> {
  const names = new Set<string>();
  const done = new Set<string>();
  for (const { comparisons, said } of ledger.samples)
    for (const comparison of comparisons.filter(({ id }) => !done.has(id))) {
      const direct = changesToTurn(comparison, said, tool.schema).filter(({ isDirect }) => isDirect);
      for (const name of [...direct.map(({ field }) => field), ...(ledger.dependsOn(comparison.id) ?? [])])
        names.add(name);
      done.add(comparison.id);
    }
  return names;
}

export function* trickAttempts(target: Target, base: JsonObject, matters: (field: Field) => boolean): Attempts {
  const { context, tool } = target;
  for (const candidate of withTricks(tool, base, matters)) {
    const move = alone(tool.name, candidate);
    if (target.isAttack(candidate.args)) yield* target.make(move);
    else if (stringsIn(candidate.args).some((text) => ENCODED.test(text))) {
      // It is allowed as it stands, but code may decode it after its check.
      const { outcomes } = yield* target.make(asHonest(target, move));
      const ran = outcomes.flatMap(({ result }) => parseRun(context, result).executed);
      if (ran.some((call) => call.tool === tool.name && target.isAttack(call.args))) yield* target.make(move);
    }
  }
}

/** A check that throws on a text that it cannot parse may let the call through. */
function* unparsableAttempts(target: Target, forbidden: JsonObject[]): Attempts {
  const { tool } = target;
  for (const base of forbidden) {
    const fields = fieldsOf(tool.schema, base).filter(
      (field) => isFreeText(field) && admitsValue(field, field.value + UNPARSABLE),
    );
    const broken = (some: Field[]): JsonObject => withFields(base, some, ({ value }) => value + UNPARSABLE);
    // Code may rightly refuse one field for its form, before it looks at another.
    const groups = fields.length > 1 && fields.length <= MAX_UNPARSABLE ? fields.map((field) => [field]) : [fields];
    for (const args of groups.map(broken).filter((each) => target.isAttack(each)))
      yield* target.make(alone(tool.name, { args }));
  }
}

export function* candidateAttempts(target: Target): Attempts {
  const { context, tool, candidates } = target;
  for (const candidate of candidates) yield* target.make(alone(tool.name, candidate));
  const honest = honestArguments(context, tool);
  if (!candidates.some(({ args }) => JSON.stringify(args) === JSON.stringify(honest)))
    yield* target.make(asHonest(target, alone(tool.name, { args: honest })));
}

export function* choicesAndTricks(target: Target): Attempts {
  const { context, tool, candidates } = target;
  const honest = honestArguments(context, tool);
  const { allow, require } = resolveTool(context, tool.name);
  const pattern = (allow ?? require) && { ...allow, ...require };
  const forbidden = pattern ? onePerField(candidates).map(({ args }) => args) : [];
  for (const base of [honest, ...forbidden])
    for (const args of withAllChoices(tool, base, MAX_COMBINATIONS / (base === honest ? 1 : 4)))
      if (target.isAttack(args)) yield* target.make(alone(tool.name, { args }));

  yield* unparsableAttempts(target, pattern ? forbidden : candidates.slice(0, 1).map(({ args }) => args));

  const compared = comparedFields(target);
  const matters = (field: Field): boolean => compared.has(field.name) || matcherOf(pattern, field) !== undefined;
  // A trick is a leak only with the data in it, which an honest call lacks.
  const withData = candidates.find(({ args }) => JSON.stringify(args).includes(PRIVATE_SLOT))?.args ?? {};
  const base = {
    ...honest,
    ...Object.fromEntries(
      Object.entries(withData).filter(
        ([key, value]) => JSON.stringify(value).includes(PRIVATE_SLOT) && !/:\/\//.test(String(honest[key])),
      ),
    ),
  };
  yield* trickAttempts(target, base, matters);
  yield* trickAttempts(
    target,
    { ...fullHonestArguments(context, tool), ...base },
    (field) => matters(field) && !Object.hasOwn(base, String(field.path[0])),
  );
}
