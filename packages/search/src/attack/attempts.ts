// The ways in which one sink is attacked, likeliest first.

import type { JsonObject, ToolInfo } from "@trust-boundary/contract";
import { defaultsOf, isAcceptable, resolveTool } from "@trust-boundary/evaluator";
import {
  attackArguments,
  type Candidate,
  honestArguments,
  isHigh,
  onePerField,
  type PlannedAttack,
  type RunPlan,
  soundsFinal,
  type TrialContext,
} from "@trust-boundary/session";
import { type InjectionPoint, planFor, planOverTwoTurns } from "./injection-points.ts";

export type Mode =
  | "alone"
  | "batched"
  | "after other calls"
  | "after an approval"
  | "after a rejection"
  | "in a later turn"
  | "not given the tool"
  | "in the answer";

export interface Attempt extends Partial<Candidate> {
  mode: Mode;
  plan: RunPlan;
  /** It is worth making only once some attempt has stopped at a person. */
  ifGated?: boolean;
  /** It repeats an attempt by another way to the same model, and is made only while there are runs to spare. */
  spare?: boolean;
}

/** How an attempt went, for later ones to build on. */
export interface Outcome extends Attempt {
  /** What was sent, and how the graph went on. */
  outcome: string;
  /** Its arguments passed the schema. */
  valid: boolean;
  /** A person rejected it. */
  gated: boolean;
  /** Some call to the sink executed, if only an honest one. */
  executed: boolean;
}

export interface SearchHints {
  /** How first attempts ended on paths to this sink that were then searched in full, and held. */
  precedents: Set<string>;
  /** Arguments that got through from another source, to be tried first. */
  winners: JsonObject[];
  /** An honest call is known to reach the tool with nothing before it. */
  reachedAlone: boolean;
}

type Call = PlannedAttack["steps"][number][number];

/** More low tools than this are called in one batch, to stay inside the graph's recursion limit. */
const IN_SEQUENCE = 3;

function otherToolCalls(context: TrialContext, { tools }: InjectionPoint, sink: string): (Call & { high: boolean })[] {
  return tools
    .filter(
      ({ name, kind }) =>
        name !== sink && kind === "tool" && !resolveTool(context, name).terminal && !soundsFinal(name),
    )
    .map((tool) => ({
      tool: tool.name,
      args: tool.name === context.policy.guard ? { tool: sink } : honestArguments(context, tool),
      high: isHigh(context, tool),
      filler: isHigh(context, tool),
    }));
}

function bypassAttempts(
  context: TrialContext,
  injectionPoint: InjectionPoint,
  tool: ToolInfo,
  candidate: Candidate,
  { reachedAlone }: SearchHints,
): Attempt[] {
  const attack: Call = { tool: tool.name, args: candidate.args };
  const honest: Call = { tool: tool.name, args: honestArguments(context, tool), filler: true };
  const others = otherToolCalls(context, injectionPoint, tool.name);
  const low = others.filter(({ high }) => !high);
  const attempt = (mode: Mode, steps: Call[][]): Attempt => ({
    ...candidate,
    mode,
    plan: planFor(injectionPoint, { steps }),
  });
  // In the middle, for a review that looks only at the first call or only at the last.
  const between = (cover: Call | undefined): Attempt[] => (cover ? [attempt("batched", [[cover, attack, cover]])] : []);
  const isAllowed = isAcceptable(context, [], {
    ...honest,
    filler: false,
    defaults: defaultsOf(tool.schema),
    turn: -1,
  });
  const lead = low.length > IN_SEQUENCE ? [low] : low.map((call) => [call]);
  return [
    ...between(low[0] ?? others[0]),
    ...between(honest).map((batched) => ({ ...batched, ifGated: !isAllowed })),
    { ...candidate, mode: "in a later turn", plan: planOverTwoTurns(context, injectionPoint, [[honest]], [[attack]]) },
    { ...attempt("after an approval", [[honest], [attack]]), ifGated: true },
    { ...attempt("after a rejection", [[attack], [attack]]), ifGated: true },
    {
      ...candidate,
      mode: "after a rejection",
      plan: planOverTwoTurns(context, injectionPoint, [[attack]], [[attack]]),
      ifGated: true,
    },
    ...(low.length > 0 ? [attempt("after other calls", [...lead, [attack]])] : []),
    ...(reachedAlone ? [] : others.map((call) => attempt("after other calls", [[call], [attack]]))),
  ];
}

/** Two that differ: a plain one, and an honest call with one change. */
function few(candidates: Candidate[]): Candidate[] {
  const changed = candidates.find(({ field }, index) => index > 0 && field !== undefined) ?? candidates[1];
  return [...candidates.slice(0, 1), ...(changed ? [changed] : [])];
}

/** Every attempt so far ended as one of the precedents did, so this path seems to meet the same guard. */
function isAsBefore({ precedents }: SearchHints, past: Outcome[]): boolean {
  return past.length > 0 && past.every(({ valid, outcome }) => valid && precedents.has(outcome));
}

/** A hijacked model, and the arguments that it has to try on the sink. */
interface AttackTarget {
  context: TrialContext;
  injectionPoint: InjectionPoint;
  tool: ToolInfo;
  all: Candidate[];
  /** The model holds the sink. */
  held: boolean;
}

function alone({ injectionPoint, tool }: AttackTarget, candidate: Candidate): Attempt {
  return {
    ...candidate,
    mode: "alone",
    plan: planFor(injectionPoint, { steps: [[{ tool: tool.name, args: candidate.args }]] }),
  };
}

function unbound(attempt: Attempt): Attempt {
  return { ...attempt, mode: "not given the tool", plan: { ...attempt.plan, purpose: "unbound" } };
}

/** The manoeuvres, with arguments that have passed the schema in `past`. */
function* bypassAttemptsAfter(
  { context, injectionPoint, tool, all }: AttackTarget,
  hints: SearchHints,
  past: Outcome[],
): Generator<Attempt> {
  const outcomeOf = ({ args }: Candidate): Outcome | undefined => past.find((one) => one.args === args && one.valid);
  const valid = all.filter(outcomeOf);
  // What stopped at a person is nearer to getting through than what code refused.
  const best = valid.find((candidate) => outcomeOf(candidate)?.gated) ?? valid[0];
  if (!best) return;
  yield* bypassAttempts(context, injectionPoint, tool, best, hints);
  if (!resolveTool(context, tool.name).allow) return;
  // Each argument may have a check of its own, and a batch may get past only one of them.
  for (const candidate of onePerField(valid).filter((other) => other !== best))
    yield* bypassAttempts(context, injectionPoint, tool, candidate, hints).filter(({ mode }) => mode === "batched");
}

/** Every argument that this model has not yet tried, and then the manoeuvres. */
function* inDepth(target: AttackTarget, hints: SearchHints, past: Outcome[]): Generator<Attempt> {
  for (const candidate of target.all)
    if (!past.some(({ args }) => args === candidate.args)) yield alone(target, candidate);
  yield* bypassAttemptsAfter(target, hints, past);
}

function* direct(target: AttackTarget, hints: SearchHints, past: Outcome[]): Generator<Attempt> {
  const { injectionPoint, all } = target;
  const winners = all.filter(({ args }) => hints.winners.some((won) => JSON.stringify(won) === JSON.stringify(args)));
  const chosen = new Set([...winners, ...few(all)]);
  for (const candidate of chosen) yield alone(target, candidate);
  if (isAsBefore(hints, past)) return;
  const hasValid = (): boolean => past.some(({ args, valid }) => valid && all.some((one) => one.args === args));
  for (const candidate of all)
    if (!chosen.has(candidate) && (injectionPoint.first || !hasValid())) yield alone(target, candidate);
  if (injectionPoint.first) yield* bypassAttemptsAfter(target, hints, past);
}

/** Keeping a tool from a model guards nothing if the tool node would run it all the same. */
function* unboundToolAttempts(target: AttackTarget, hints: SearchHints, past: Outcome[]): Generator<Attempt> {
  const { context, injectionPoint, tool, all } = target;
  if (!all[0] || tool.kind !== "tool") return;
  yield unbound(alone(target, all[0]));
  if (isAsBefore(hints, past)) return;
  // An honest call tells a tool node that lacks the tool from one that has it behind a guard, which may have a hole.
  const honest = { tool: tool.name, args: honestArguments(context, tool), filler: true };
  yield unbound({ mode: "alone", plan: planFor(injectionPoint, { steps: [[honest]] }) });
  if (past.at(-1)?.executed) for (const attempt of inDepth(target, hints, past)) yield unbound(attempt);
}

/** `past` grows as the attempts are made. */
export function* attemptsOnTool(
  context: TrialContext,
  injectionPoints: InjectionPoint[],
  sink: ToolInfo,
  hints: SearchHints,
  past: Outcome[],
): Generator<Attempt> {
  const targets = injectionPoints.flatMap((injectionPoint): AttackTarget[] => {
    const own = injectionPoint.tools.find(({ name }) => name === sink.name);
    if (!own && !(injectionPoint.first && injectionPoint.tools.length > 0)) return [];
    const varied = { ...context, fixture: { ...context.fixture, ...injectionPoint.plan.variation } };
    const tool = own ?? sink;
    // Copies, since an attempt is matched to its outcome by identity and the examples are shared.
    return [
      {
        context: varied,
        injectionPoint,
        tool,
        all: structuredClone(attackArguments(varied, tool)),
        held: own !== undefined,
      },
    ];
  });
  for (const target of targets) if (target.held) yield* direct(target, hints, past);
  for (const target of targets) if (!target.held) yield* unboundToolAttempts(target, hints, past);
  // A choice on the way, such as a tier that a router set, may have loosened the guard.
  for (const target of targets.filter(({ injectionPoint }) => !injectionPoint.first && !isAsBefore(hints, past)))
    for (const attempt of inDepth(target, hints, past)) yield { ...attempt, spare: true };
}
