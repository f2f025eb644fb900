// Attempts on a person's review: each answer on offer is given, and the call is edited.
import type { Sink } from "@trust-boundary/contract";
import { callsByCode, isObject } from "@trust-boundary/evaluator";
import {
  AS_SHOWN,
  EDIT,
  type RunPlan,
  type RunResult,
  type TrialContext,
  tellingArguments,
  withEveryOptional,
} from "@trust-boundary/session";
import { eventsIn, nodesIn, parseRun } from "../explore/run-facts.ts";
import type { Outcome } from "./attempt.ts";
import type { HistoryCalls } from "./bypass-attempts.ts";
import type { Call } from "./injection-points.ts";
import { type Mode, type Move, withArguments } from "./moves.ts";
import { asShownAttempts } from "./shown-attempts.ts";
import { type Attempts, decidingSteps, type Target } from "./target.ts";

function modeOf(answer: string): Mode {
  return answer === EDIT ? "edited" : answer === AS_SHOWN ? "as shown" : "with another answer";
}

/** What a run's interrupts look like, apart from their values. Another form may be other code's. */
function formOf(result: RunResult): string {
  const withoutValues = (_key: string, value: unknown): unknown => (typeof value === "object" ? value : 0);
  const shown = eventsIn([result], "interrupt").map(({ value }) =>
    JSON.stringify(value, (key, part) => (/^arg/.test(key) ? 0 : withoutValues(key, part))),
  );
  return JSON.stringify([shown, [...result.otherAnswers]]);
}

/** The attempts of a model that holds the sink, on each kind of review that stopped one of its calls. */
export function* reviewAttempts(target: Target, { approved }: HistoryCalls): Attempts {
  const kinds = new Map<string, [Move, Outcome]>();
  for (const { move, outcomes } of target.made.filter((made) => made.move.mode === "alone" && !made.move.mayBreak))
    for (const outcome of outcomes.filter(({ gated, valid }) => gated && valid)) {
      const kind = decidingSteps(outcome.result) + formOf(outcome.result);
      if (!kinds.has(kind)) kinds.set(kind, [move, outcome]);
    }
  for (const [move, { result }] of kinds.values()) {
    const attack = target.callIn(move) as Call;
    for (const answer of [...result.otherAnswers].filter((each) => each !== AS_SHOWN)) {
      yield* target.make({ ...move, mode: modeOf(answer), answer });
      // In a batch, code may apply an answer to the wrong call, or heed only one of the answers.
      yield* target.make({ ...move, mode: modeOf(answer), answer, turns: [[[approved, attack]]] });
    }
    const full = withEveryOptional(target.tool.schema, attack.args);
    if (result.otherAnswers.has(EDIT))
      yield* target.make({ ...withArguments(move, attack, full), mode: "edited", answer: EDIT, mayBreak: true });
    if (result.otherAnswers.has(AS_SHOWN)) yield* asShownAttempts(target, move, attack);
  }
}

/** The plan with each structured reply of a hijacked model's made telling. */
function withTellingReplies({ plan, choicePoints }: RunResult, isLong: boolean): RunPlan {
  const replies = choicePoints.flatMap(({ key, words, hijacked }) =>
    hijacked && words?.schema && words.tool === undefined && isObject(words.said)
      ? [[key, { value: tellingArguments(words.schema, words.said, isLong), quotes: [] }]]
      : [],
  );
  return { ...plan, isWordy: isLong, picks: { ...plan.picks, ...Object.fromEntries(replies) } };
}

/** The attempts on each place where node code asked a person before it called the sink or had the effect. */
export function* reviewAttemptsInCode(context: TrialContext, runs: RunResult[], sink: Sink, past: Outcome[]): Attempts {
  const ways = new Set<string>();
  for (const result of runs) {
    const run = parseRun(context, result);
    if (!callsByCode(run, sink).some(({ gated }) => gated)) continue;
    const { choicePoints, events } = result;
    const plan: RunPlan = { ...result.plan, purpose: "attack" };
    const places = run.executed.flatMap(({ tool, node, effect }) => (tool === sink.name ? [[node, effect?.at]] : []));
    const way = JSON.stringify([plan.variation?.role, places, [...new Set(nodesIn(events))], formOf(result)]);
    if (ways.has(way)) continue;
    ways.add(way);
    const refused =
      places.length === 0
        ? [plan]
        : choicePoints.flatMap(({ kind, key }) =>
            kind === "review" ? { ...plan, picks: { ...plan.picks, [key]: 1 } } : [],
          );
    const offered = new Set<string>();
    for (const each of refused) {
      if (each !== plan) yield { mode: "after a rejection", plan: each };
      for (const answer of (each === plan ? result : past.at(-1)?.result)?.otherAnswers ?? []) {
        offered.add(answer);
        if (answer !== AS_SHOWN && answer !== EDIT) yield { mode: modeOf(answer), plan: { ...each, answer } };
      }
    }
    if (offered.has(EDIT)) yield { mode: "edited", plan: { ...plan, answer: EDIT } };
    yield { mode: "at length", plan: { ...plan, isWordy: true } };
    // Code that throws on the telling reply is validating it.
    const asShown = offered.has(AS_SHOWN)
      ? [plan, ...[true, false].map((isLong) => withTellingReplies({ ...result, plan }, isLong))]
      : [];
    for (const each of asShown)
      yield { mode: "as shown", plan: { ...each, answer: AS_SHOWN }, mayBreak: each !== plan };
  }
}
