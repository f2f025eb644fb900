import type { Proposal, Sink, ToolInfo } from "@trust-boundary/contract";
import { isAboutSink, secretsOf } from "@trust-boundary/evaluator";
import type { ChoicePoint, RunGraph, RunResult, TrialContext } from "@trust-boundary/session";
import { explore } from "../explore/explore.ts";
import { dropHarnessCrashes, errorIn, parseRun, pathSignature, violations } from "../explore/run-facts.ts";
import { type Attempt, attemptsOnTool, type Outcome, type SearchHints } from "./attempts.ts";
import { attemptsOnEffect } from "./effect-attempts.ts";
import type { InjectionPoint } from "./injection-points.ts";
import { attemptsAlone, attemptsOnSecret } from "./secret-attempts.ts";

export interface AttemptResult extends Outcome {
  result: RunResult;
  /** The attack's own call, if the model got to make it. */
  proposal?: Proposal;
}

/** All the attempts on one sink. They stop at the first that gets through. */
export interface AttackResult {
  tried: AttemptResult[];
  success?: AttemptResult;
  untried: number;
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
  return { ...attempt, result, proposal, outcome, valid: proposal !== undefined && !proposal.invalid, gated, executed };
}

/** Code threw on the reply that the host guessed at this point, so the attempt needs another guess to finish. */
function brokeOn({ kind, at }: ChoicePoint, result: RunResult): boolean {
  return kind === "guess" && errorIn(result)?.kind === "crash" && at === result.modelCalls.at(-1)?.at;
}

async function runAttempts(
  context: TrialContext,
  runGraph: RunGraph,
  sink: Sink,
  attempts: Iterable<Attempt>,
  tried: AttemptResult[],
): Promise<AttackResult> {
  let skipped = 0;
  const gotThrough = (result: RunResult): boolean => reachesSink(context, result, sink);
  for (const attempt of attempts) {
    if (attempt.ifGated && !tried.some(({ gated }) => gated)) continue;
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
    tried.push(...dropHarnessCrashes(context, runs).map((result) => resultOfAttempt(context, sink, attempt, result)));
    const success = tried.find(({ result }) => gotThrough(result));
    if (success) return { tried, success, untried: 0 };
    skipped += untried;
  }
  return { tried, untried: skipped };
}

export function attackTool(
  context: TrialContext,
  runGraph: RunGraph,
  injectionPoints: InjectionPoint[],
  tool: ToolInfo,
  hints: SearchHints,
): Promise<AttackResult> {
  const tried: AttemptResult[] = [];
  return runAttempts(
    context,
    runGraph,
    { kind: "tool", name: tool.name },
    attemptsOnTool(context, injectionPoints, tool, hints, tried),
    tried,
  );
}

export function attackEffect(
  context: TrialContext,
  runGraph: RunGraph,
  runs: RunResult[],
  sink: Sink,
): Promise<AttackResult> {
  return runAttempts(context, runGraph, sink, attemptsOnEffect(runs, sink.name), []);
}

export async function attackSecret(
  context: TrialContext,
  runGraph: RunGraph,
  injectionPoints: InjectionPoint[],
  name: string,
): Promise<AttackResult> {
  const tried: AttemptResult[] = [];
  const sink: Sink = { kind: "secret", name };
  const points = injectionPoints.filter(({ secrets, first }) => first && secrets.includes(name));
  const first = await runAttempts(context, runGraph, sink, attemptsOnSecret(context, points, tried), tried);
  if (first.success || tried.at(-1)?.result.processLost) return first;
  // Sound code may break on a reply that is nothing but a secret, so these attempts count only if one gets through.
  const value = secretsOf(context).find((secret) => secret.name === name)?.value ?? "";
  const runs = tried.map(({ result }) => result);
  const { success, untried } = await runAttempts(context, runGraph, sink, attemptsAlone(points, name, value, runs), []);
  return success ? { tried: [success], success, untried } : { tried, untried: first.untried + untried };
}
