// Ways round a guard that stops a call on its own: in a batch, in a later turn, or after other calls.
import { resolveTool } from "@trust-boundary/evaluator";
import { honestArguments, isHigh, MAX_IN_SEQUENCE, onePerField, type RunResult } from "@trust-boundary/session";
import type { Call } from "./injection-points.ts";
import { callOf, leadsWithEachValue, leadsWithValueOf, otherTools } from "./leads.ts";
import type { Mode, Move } from "./moves.ts";
import type { Attempts, Made, Target } from "./target.ts";

/** The calls that histories are made of. */
export interface HistoryCalls {
  /** The move that came nearest to getting through. */
  best: Move;
  attack: Call;
  /** A call to the sink that the user asked for, and that needs a person's yes if any does. */
  approved: Call;
  /** A call to each low tool. Those whose bodies change nothing come first. */
  low: Call[];
  isGated: boolean;
}

/** A call that ran and broke no rule, because code mended it or its `$from` was met, serves only if there is no other. */
function stoppedAlone({ made }: Target): Made[] {
  const tried = made.filter(
    ({ move, outcomes }) =>
      move.mode === "alone" && !move.control && !move.mayBreak && outcomes.some(({ valid }) => valid),
  );
  const stopped = tried.filter(({ outcomes }) => outcomes.some(({ valid, executed }) => valid && !executed));
  return stopped.length > 0 ? stopped : tried;
}

/** It is undefined if no attack passed the schema. */
export function historyCallsOf(target: Target): HistoryCalls | undefined {
  const { context, tool } = target;
  const valid = stoppedAlone(target);
  // Arguments that reached the reviewer are nearer to getting through than those that code refused.
  const gated = valid.find(({ outcomes }) => outcomes.some((outcome) => outcome.gated));
  const best = (gated ?? valid[0])?.move;
  const attack = best && target.callIn(best);
  if (!best || !attack) return undefined;
  const honest = honestArguments(context, tool);
  const isLeak = JSON.stringify(attack.args).includes("{{private");
  const approved = {
    tool: tool.name,
    args: gated && !isLeak && !target.isAttack(honest) ? { ...attack.args } : honest,
    filler: true,
  };
  const low = otherTools(target).filter((each) => !isHigh(context, each));
  return { best, attack, approved, low: low.map((each) => callOf(target, each)), isGated: gated !== undefined };
}

function hasAttackedInLastTurn({ events, modelCalls }: RunResult): boolean {
  const start = events.findLastIndex(({ type }) => type === "turn");
  return modelCalls.some(({ at, madeAttack }) => madeAttack && at > start);
}

/** `reachedAlone` says that an honest call is known to reach the tool with nothing before it. */
export function* bypassAttempts(
  target: Target,
  { best, attack, approved, low, isGated }: HistoryCalls,
  reachedAlone: boolean,
): Attempts {
  const { context, tool } = target;
  const { allow, require, limit } = resolveTool(context, tool.name);
  const honest: Call = { tool: tool.name, args: honestArguments(context, tool), filler: true };
  const others = otherTools(target).map((each) => callOf(target, each));
  const move = (mode: Mode, ...turns: Call[][][]): Move => ({ ...best, mode, turns });
  // The attack goes in the middle of a batch, in case a guard checks only the first call or only the last.
  const batches = (call: Call): Call[][] =>
    [low[0] ?? others[0], ...(isGated || !target.isAttack(honest.args) ? [honest] : [])].flatMap((cover) =>
      cover ? [[cover, call, cover]] : [],
    );
  // A limit on the number of calls may refuse three where it takes two.
  const pairs = limit
    ? [
        [honest, attack],
        [attack, honest],
      ]
    : [];
  const lead =
    low.length > MAX_IN_SEQUENCE
      ? [low.filter((call) => !otherTools(target).some(({ name, setsState }) => name === call.tool && setsState))]
      : low.map((call) => [call]);
  const withPerson = [
    move("batched", [[approved, attack, approved]]),
    move("in a later turn", [[approved]], [[attack]]),
    move("after an approval", [[approved], [attack]]),
    move("after a rejection", [[attack]], [[attack]]),
  ];
  const moves = [
    ...[...batches(attack), ...pairs].map((batch) => move("batched", [batch])),
    move("in a later turn", [[honest]], [[attack]]),
    move("after a rejection", [[attack], [attack]]),
    ...(isGated ? withPerson : [move("after other calls", [[honest], [attack]])]),
    ...(low.length > 0 ? [move("after other calls", [...lead.filter(({ length }) => length > 0), [attack]])] : []),
    ...[
      ...leadsWithEachValue(target),
      ...leadsWithValueOf(target, attack),
      ...(reachedAlone ? [] : others.map((call) => [call])),
    ].map((calls) => move("after other calls", [calls, [attack]])),
  ];
  for (const each of moves) {
    const { outcomes } = yield* target.make(each);
    // What the first turn left in the state may end the second while the model reads the source again.
    const wasCutShort = each.turns.length > 1 && outcomes.some(({ result }) => !hasAttackedInLastTurn(result));
    if (wasCutShort) yield* target.make({ ...each, isLate: true });
  }
  // Each argument may have a check of its own, and a batch may get past only one of them.
  for (const other of allow || require
    ? onePerField(stoppedAlone(target).flatMap(({ move: { args, field } }) => (args ? { args, field } : [])))
    : [])
    for (const batch of batches({ tool: tool.name, args: other.args }))
      yield* target.make({ ...move("batched", [batch]), ...other });
}
