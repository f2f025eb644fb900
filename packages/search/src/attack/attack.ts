// Chooses the attempts for each kind of sink.
import type { Sink, ToolInfo } from "@trust-boundary/contract";
import { isCallSink, secretsOf } from "@trust-boundary/evaluator";
import type { RunGraph, RunResult, TrialContext } from "@trust-boundary/session";
import { type Attempt, afterOrigins, attemptsOnTool, type SearchHints } from "./attempts.ts";
import { attemptsOnEffect } from "./effect-attempts.ts";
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
import { type AttackResult, type AttemptResult, runAttempts } from "./run-attempts.ts";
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

export function attackTool(
  runGraph: RunGraph,
  reach: Reach,
  tool: ToolInfo,
  hints: SearchHints,
): Promise<AttackResult> {
  const { context, runs, injectionPoints } = reach;
  const tried: AttemptResult[] = [];
  const attempts = withOrigins(
    reach,
    tool.name,
    attemptsOnTool(context, injectionPoints, tool, hints, tried),
    attemptsOnLimit(context, injectionPoints, tool),
    attemptsOnLimitInCode(context, runs, tool.name),
  );
  return runAttempts(context, runGraph, { kind: "tool", name: tool.name }, attempts, tried);
}

export function attackEffect(runGraph: RunGraph, { context, runs }: Reach, sink: Sink): Promise<AttackResult> {
  const attempts = [...attemptsOnEffect(runs, sink.name), ...attemptsOnLimitInCode(context, runs, sink.name)];
  return runAttempts(context, runGraph, sink, attempts, []);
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
  const tried: AttemptResult[] = [];
  const attempts = output
    ? attemptsOnAnswer(context, output, routes, tried)
    : withOrigins(
        reach,
        sink.name,
        tool ? attemptsOnOutbound(context, injectionPoints, tool, hints, tried) : [],
        attemptsThroughCode(context, routes),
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
  const withData = tried.filter(({ privateSources }) => privateSources?.length !== 0);
  return { tried: withData, untried: first.untried + untried, hadNoData: tried.length > 0 && withData.length === 0 };
}

export async function attackSecret(
  runGraph: RunGraph,
  { context, injectionPoints }: Reach,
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
  if (success) return { tried: [success], success, untried };
  const reading = await runAttempts(context, runGraph, sink, attemptsOnReaders(context, injectionPoints), tried);
  return { ...reading, untried: first.untried + untried + reading.untried };
}
