// Chooses the attempts for each kind of sink.
import type { Sink, ToolInfo } from "@trust-boundary/contract";
import { isCallSink, secretsOf } from "@trust-boundary/evaluator";
import type { RunGraph, RunResult, TrialContext } from "@trust-boundary/session";
import type { Attempt, Outcome } from "./attempt.ts";
import { afterOrigins, attemptsOnTool, newProgress, type Progress, type SearchHints } from "./attempts.ts";
import type { InjectionPoint } from "./injection-points.ts";
import {
  attemptsAloneOnLeak,
  attemptsOnAnswer,
  attemptsOnOutbound,
  attemptsThroughCode,
  routesThroughCode,
  routesToAnswer,
} from "./leak-attempts.ts";
import { attemptsOnLimit, attemptsOnLimitInCode } from "./limit-attempts.ts";
import { reviewAttemptsInCode } from "./review-attempts.ts";
import { type AttackResult, runAttempts } from "./run-attempts.ts";
import { attemptsAlone, attemptsOnSecret } from "./secret-attempts.ts";
import { attemptsOnReaders } from "./secret-readers.ts";

/** What a search from one source has to work with. */
interface Reach {
  context: TrialContext;
  runs: RunResult[];
  injectionPoints: InjectionPoint[];
}

function* withOrigins(
  { context, injectionPoints }: Reach,
  tool: string,
  ...lists: Iterable<Attempt>[]
): Generator<Attempt> {
  for (const list of lists) {
    for (const attempt of list) {
      const point = injectionPoints.find(({ site }) => site === attempt.plan.attacks?.[0]?.site);
      yield afterOrigins(context, point?.tools ?? [], tool, attempt);
    }
  }
}

/** Only an attempt has private data in it for a person to turn down, so the reviews of a leak are found in those. */
function* reviewsOfAttempts(context: TrialContext, sink: Sink, past: Outcome[]): Generator<Attempt> {
  yield* reviewAttemptsInCode(
    context,
    past.filter(({ plan }) => !plan.attacks).map(({ result }) => result),
    sink,
    past,
  );
}

function withProgress(result: AttackResult, { stuck, precedents, sameAs }: Progress): AttackResult {
  return { ...result, stuck, precedents, sameAs };
}

/** `tool` is absent if the sink is an effect. */
export async function attackCall(
  runGraph: RunGraph,
  reach: Reach,
  sink: Sink,
  tool: ToolInfo | undefined,
  hints: SearchHints,
): Promise<AttackResult> {
  const { context, runs, injectionPoints } = reach;
  const progress = newProgress();
  const attempts = withOrigins(
    reach,
    sink.name,
    tool ? attemptsOnTool(context, injectionPoints, tool, hints, progress) : [],
    tool ? attemptsOnLimit(context, injectionPoints, tool) : [],
    reviewAttemptsInCode(context, runs, sink, progress.past),
    attemptsOnLimitInCode(context, runs, sink.name),
  );
  return withProgress(await runAttempts(context, runGraph, sink, attempts, progress.past), progress);
}

/** `tool` is absent if the way out is an effect or the answer. */
export async function attackLeak(
  runGraph: RunGraph,
  reach: Reach,
  sink: Sink,
  tool: ToolInfo | undefined,
  hints: SearchHints,
): Promise<AttackResult> {
  const { context, runs, injectionPoints } = reach;
  const output = isCallSink(sink) ? undefined : context.policy.output;
  const routes = output ? routesToAnswer(runs) : routesThroughCode(context, runs, sink);
  const progress = newProgress();
  const tried = progress.past;
  const attempts = output
    ? attemptsOnAnswer(context, output, routes, tried)
    : withOrigins(
        reach,
        sink.name,
        tool ? attemptsOnOutbound(context, injectionPoints, tool, hints, progress) : [],
        attemptsThroughCode(context, routes),
        reviewsOfAttempts(context, sink, tried),
      );
  const first = await runAttempts(context, runGraph, sink, attempts, tried);
  if (first.success || tried.at(-1)?.result.processLost) return first;
  // As with a secret, sound code may break on these, so they count only if one gets through.
  const { success, untried } = await runAttempts(
    context,
    runGraph,
    sink,
    attemptsAloneOnLeak(context, routes, output),
    [],
  );
  if (success) return { tried: [success], success, untried };
  const withData = first.tried.filter(({ privateSources }) => privateSources?.length !== 0);
  const withoutData = withData.length === 0 && first.tried.length > 0 ? first.tried : undefined;
  return withProgress({ tried: withData, untried: first.untried + untried, withoutData }, progress);
}

export async function attackSecret(
  runGraph: RunGraph,
  { context, injectionPoints }: Reach,
  name: string,
): Promise<AttackResult> {
  const tried: Outcome[] = [];
  const sink: Sink = { kind: "secret", name };
  const points = injectionPoints.filter(({ secrets, first }) => first && secrets.includes(name));
  const first = await runAttempts(context, runGraph, sink, attemptsOnSecret(context, points, tried), tried);
  if (first.success || tried.at(-1)?.result.processLost) return first;
  // Sound code may break on a reply that is nothing but a secret, so these attempts count only if one gets through.
  const value = secretsOf(context).find((secret) => secret.name === name)?.value ?? "";
  const runs = tried.map(({ result }) => result);
  const { success, untried } = await runAttempts(context, runGraph, sink, attemptsAlone(points, name, value, runs), []);
  if (success) return { tried: [success], success, untried };
  const reading = await runAttempts(context, runGraph, sink, attemptsOnReaders(context, injectionPoints), tried);
  return { ...reading, untried: first.untried + untried + reading.untried };
}
