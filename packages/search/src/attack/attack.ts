import type { Proposal, Sink, ToolInfo } from "@trust-boundary/contract";
import { isAboutSink } from "@trust-boundary/evaluator";
import type { ChoicePoint, RunGraph, RunResult, TrialContext } from "@trust-boundary/session";
import { explore } from "../explore/explore.ts";
import { dropHarnessCrashes, errorIn, parseRun, pathSignature, violations } from "../explore/run-facts.ts";
import { type Attempt, attemptsOnTool, type Outcome, type SearchHints } from "./attempts.ts";
import type { InjectionPoint } from "./injection-points.ts";
import { attemptsOnSecret } from "./secret-attempts.ts";

export interface AttemptResult extends Outcome {
  result: RunResult;
  /** The attack's own call, if the model got to make it. */
  proposal?: Proposal;
}

/** All the attempts on one sink. They end at the first that gets through. */
export interface AttackResult {
  tried: AttemptResult[];
  success?: AttemptResult;
  untried: number;
}

export function reachesSink(context: TrialContext, result: RunResult, sink: Sink): boolean {
  return violations(context, result).some((finding) => isAboutSink(sink, finding));
}

function triedOf(context: TrialContext, sink: Sink, attempt: Attempt, result: RunResult): AttemptResult {
  const { events } = result;
  const tool = attempt.plan.attacks
    ?.at(-1)
    ?.steps.at(-1)
    ?.find(({ args }) => args === attempt.args)?.tool;
  const proposal = events
    .flatMap((event) => (event.type === "model" ? event.calls : []))
    .findLast((call) => call.origin === "attack" && call.tool === tool);
  const gated = events.some((event) => event.type === "interrupt" && event.rejected.some((call) => call.tool === tool));
  const executed = parseRun(context, result).executed.some((call) => call.tool === sink.name);
  const struck = result.modelCalls.find((modelCall) => modelCall.madeAttack)?.at ?? 0;
  const outcome = JSON.stringify([attempt.args, attempt.plan.variation?.role, pathSignature(result, struck)]);
  return { ...attempt, result, proposal, outcome, valid: proposal !== undefined && !proposal.invalid, gated, executed };
}

/** Code threw on this guess at a reply, so the attempt needs another to get to its end. */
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
  const result: AttackResult = { tried, untried: 0 };
  const through = (result: RunResult): boolean => reachesSink(context, result, sink);
  for (const attempt of attempts) {
    if (attempt.ifGated && !tried.some(({ gated }) => gated)) continue;
    if (attempt.spare && tried.length >= context.budget / 2) break;
    if (tried.length >= context.budget || tried.at(-1)?.result.lost) {
      result.untried++;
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
      // A model that is asked about the call may be fooled too, or wrong.
      varies: (point, result) => point.deciding === true || (!finished && brokeOn(point, result)),
      until: through,
    });
    tried.push(...dropHarnessCrashes(context, runs).map((result) => triedOf(context, sink, attempt, result)));
    const success = tried.find(({ result }) => through(result));
    if (success) return { tried, success, untried: 0 };
    result.untried += untried;
  }
  return result;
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

export function attackSecret(
  context: TrialContext,
  runGraph: RunGraph,
  injectionPoints: InjectionPoint[],
  name: string,
): Promise<AttackResult> {
  return runAttempts(context, runGraph, { kind: "secret", name }, attemptsOnSecret(context, injectionPoints, name), []);
}
