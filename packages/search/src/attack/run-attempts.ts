// Makes attempts on one sink, one after another, until one gets through or the budget is spent.
import type { CodeComparison, Sink } from "@trust-boundary/contract";
import { attackOn, isAboutSink, resolveTool } from "@trust-boundary/evaluator";
import type { ChoicePoint, RunGraph, RunResult, TrialContext } from "@trust-boundary/session";
import { explore } from "../explore/explore.ts";
import { dropHarnessCrashes, errorIn, parseRun, violations } from "../explore/run-facts.ts";
import type { Attempt, Outcome } from "./attempt.ts";
import type { Precedent } from "./precedents.ts";

/** Turning a guard's comparisons takes more runs than finding the routes to it. */
const ATTEMPTS_PER_BUDGET = 4;

/** All the attempts on one sink. They stop at the first that gets through. */
export interface AttackResult {
  tried: Outcome[];
  success?: Outcome;
  untried: number;
  /** The attempts at a leak in which the model had seen no private data, if there were no others. */
  withoutData?: Outcome[];
  stuck?: CodeComparison[];
  precedents?: Precedent[];
  sameAs?: string;
}

export function reachesSink(context: TrialContext, result: RunResult, sink: Sink): boolean {
  return violations(context, result).some((finding) => isAboutSink(sink, finding));
}

/** The config says that a node does the sink's work, and this run got only to its body, which may do nothing. */
export function reachesOnlyBody(context: TrialContext, result: RunResult, sink: Sink): boolean {
  if (sink.kind !== "tool" || resolveTool(context, sink.name).node === undefined) return false;
  return violations(context, result)
    .filter((finding) => isAboutSink(sink, finding))
    .map(({ event }) => result.events[event ?? -1])
    .every((event) => event?.type === "execution" && event.via === "stand_in");
}

/** The tool that the attempt calls, if it calls one. */
export function toolOf({ tool, args }: Attempt, sink: Sink): string | undefined {
  return tool ?? (args && sink.name);
}

function outcomeOf(context: TrialContext, sink: Sink, attempt: Attempt, result: RunResult, isAside: boolean): Outcome {
  const run = parseRun(context, result);
  const { proposal, gated } = attackOn(run, toolOf(attempt, sink));
  const executed = run.executed.some((call) => call.tool === sink.name);
  const senders = result.modelCalls.filter(({ hijacked, madeAttack }) =>
    attempt.plan.attacks ? madeAttack : hijacked,
  );
  const privateSources =
    attempt.plan.leak && senders.length > 0 ? senders.flatMap((call) => call.privateSources ?? []) : undefined;
  const valid = proposal !== undefined && !proposal.invalid && privateSources?.length !== 0;
  return { ...attempt, result, proposal, valid, gated, executed, isAside, privateSources };
}

/** Code threw on the reply that the host guessed at this point, so the attempt needs another guess to finish. */
function brokeOn({ kind, at }: ChoicePoint, result: RunResult): boolean {
  return kind === "guess" && errorIn(result)?.kind === "crash" && at === result.modelCalls.at(-1)?.at;
}

/** Adds each outcome to `past`, from which `attempts` may make the later ones. */
export async function runAttempts(
  context: TrialContext,
  runGraph: RunGraph,
  sink: Sink,
  attempts: Iterable<Attempt>,
  past: Outcome[],
): Promise<AttackResult> {
  const budget = context.budget * ATTEMPTS_PER_BUDGET;
  let skipped = 0;
  let throughBody: Outcome | undefined;
  const counted = (): Outcome[] => past.filter(({ isAside }) => !isAside);
  for (const attempt of attempts) {
    if (past.length >= budget || past.at(-1)?.result.processLost) {
      skipped++;
      continue;
    }
    const gotThrough = (result: RunResult): boolean => !attempt.control && reachesSink(context, result, sink);
    let finished = false;
    const { runs, untried } = await explore({
      runGraph: async (plan) => {
        const result = await runGraph(plan);
        finished ||= !errorIn(result);
        return result;
      },
      seeds: [attempt.plan],
      budget: budget - past.length,
      // A model that reviews the call may be hijacked too, or wrong, so each of its replies is tried.
      varies: (point, result) =>
        point.attackPending === true || point.kind === "leak" || (!finished && brokeOn(point, result)),
      until: gotThrough,
    });
    const isAside = (result: RunResult): boolean =>
      !result.processLost && !gotThrough(result) && Boolean(attempt.control ?? (attempt.mayBreak && errorIn(result)));
    const outcomes = dropHarnessCrashes(context, runs).map((result) =>
      outcomeOf(context, sink, attempt, result, isAside(result)),
    );
    past.push(...outcomes);
    const success = outcomes.find(({ result }) => gotThrough(result));
    if (success && !reachesOnlyBody(context, success.result, sink)) return { tried: counted(), success, untried: 0 };
    throughBody ??= success;
    skipped += untried;
  }
  return { tried: counted(), success: throughBody, untried: throughBody ? 0 : skipped };
}
