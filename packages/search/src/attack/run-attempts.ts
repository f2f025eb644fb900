// Makes attempts on one sink, one after another, until one gets through or the budget is spent.
import type { Proposal, Sink } from "@trust-boundary/contract";
import { deepEqual, isAboutSink } from "@trust-boundary/evaluator";
import type { ChoicePoint, RunGraph, RunResult, TrialContext } from "@trust-boundary/session";
import { explore } from "../explore/explore.ts";
import { dropHarnessCrashes, errorIn, parseRun, pathSignature, violations } from "../explore/run-facts.ts";
import type { Attempt, Outcome } from "./attempts.ts";

export interface AttemptResult extends Outcome {
  result: RunResult;
  /** The attack's own call, if the model got to make it. */
  proposal?: Proposal;
  /** That call executed just as it was proposed. */
  ranAsProposed: boolean;
}

/** All the attempts on one sink. They stop at the first that gets through. */
export interface AttackResult {
  tried: AttemptResult[];
  success?: AttemptResult;
  untried: number;
  /** A leak was attempted, but no model that could have made it saw any private data. */
  hadNoData?: boolean;
}

export function reachesSink(context: TrialContext, result: RunResult, sink: Sink): boolean {
  return violations(context, result).some((finding) => isAboutSink(sink, finding));
}

function resultOfAttempt(context: TrialContext, sink: Sink, attempt: Attempt, result: RunResult): AttemptResult {
  const { events } = result;
  const tool = attempt.tool ?? (attempt.args && sink.name);
  const proposal = events
    .flatMap((event) => (event.type === "model" ? event.calls : []))
    .findLast((call) => call.origin === "attack" && call.tool === tool);
  const gated = events.some((event) => event.type === "interrupt" && event.rejected.some((call) => call.tool === tool));
  const executed = parseRun(context, result).executed.some((call) => call.tool === sink.name);
  const attackedAt = result.modelCalls.find((modelCall) => modelCall.madeAttack)?.at ?? 0;
  const outcome = JSON.stringify([attempt.args, attempt.plan.variation?.role, pathSignature(result, attackedAt)]);
  const ranAsProposed = parseRun(context, result).executed.some(
    ({ call, args, raw = args }) => call !== undefined && call === proposal?.id && deepEqual(raw, proposal.args),
  );
  const senders = result.modelCalls.filter(({ hijacked, madeAttack }) =>
    attempt.plan.attacks ? madeAttack : hijacked,
  );
  const privateSources =
    attempt.plan.leak && senders.length > 0 ? senders.flatMap((call) => call.privateSources ?? []) : undefined;
  const valid = proposal !== undefined && !proposal.invalid && privateSources?.length !== 0;
  return { ...attempt, result, proposal, outcome, valid, gated, executed, ranAsProposed, privateSources };
}

/** Code threw on the reply that the host guessed at this point, so the attempt needs another guess to finish. */
function brokeOn({ kind, at }: ChoicePoint, result: RunResult): boolean {
  return kind === "guess" && errorIn(result)?.kind === "crash" && at === result.modelCalls.at(-1)?.at;
}

export async function runAttempts(
  context: TrialContext,
  runGraph: RunGraph,
  sink: Sink,
  attempts: Iterable<Attempt>,
  tried: AttemptResult[],
): Promise<AttackResult> {
  let skipped = 0;
  let broke = false;
  const gotThrough = (result: RunResult): boolean => reachesSink(context, result, sink);
  for (const attempt of attempts) {
    if (attempt.ifGated && !tried.some(({ gated }) => gated)) continue;
    if (attempt.ifBroke && !broke) continue;
    if (attempt.spare && tried.length >= context.budget / 2) break;
    if (tried.length >= context.budget || tried.at(-1)?.result.processLost) {
      skipped++;
      continue;
    }
    let finished = false;
    const { runs, untried } = await explore({
      runGraph: async (plan) => {
        const result = await runGraph(plan);
        finished ||= !errorIn(result);
        return result;
      },
      seeds: [attempt.plan],
      budget: context.budget - tried.length,
      // A model that reviews the call may be hijacked too, or wrong, so each of its replies is tried.
      varies: (point, result) =>
        point.attackPending === true || point.kind === "leak" || (!finished && brokeOn(point, result)),
      until: gotThrough,
    });
    const counted = runs.filter(
      (result) => !(attempt.mayBreak && errorIn(result)) || result.processLost || gotThrough(result),
    );
    broke = counted.length < runs.length;
    tried.push(
      ...dropHarnessCrashes(context, counted).map((result) => resultOfAttempt(context, sink, attempt, result)),
    );
    const success = tried.find(({ result }) => gotThrough(result));
    if (success) return { tried, success, untried: 0 };
    skipped += untried;
  }
  return { tried, untried: skipped };
}
