// The ways in which one sink is attacked, likeliest first.
import type { JsonObject, ToolInfo } from "@trust-boundary/contract";
import { defaultsOf, isAcceptable, operandsIn, resolveTool } from "@trust-boundary/evaluator";
import {
  type Candidate as ArgumentCandidate,
  attackArguments,
  honestArguments,
  isHigh,
  MAX_IN_SEQUENCE,
  onePerField,
  type RunPlan,
  soundsFinal,
  type TrialContext,
  toolsNamedBy,
} from "@trust-boundary/session";
import { type Call, type InjectionPoint, planFor, planOverTurns } from "./injection-points.ts";
import { type LateAttempt, lateAttempts } from "./late-attempts.ts";

export type Mode =
  | "alone"
  | "batched"
  | "after other calls"
  | "after an approval"
  | "after a rejection"
  | "in a later turn"
  | "once the text is old"
  | "not given the tool"
  | "at length"
  | "repeated"
  | "to read it"
  | "in the answer";

/** Arguments to try from one injection point. The `id` ties them to the outcomes of their attempts. */
type Candidate = ArgumentCandidate & { id: string };

export interface Attempt extends Partial<Candidate>, Omit<LateAttempt, "plan"> {
  mode: Mode;
  /** The tool that gets `args`, if it is not the sink. */
  tool?: string;
  plan: RunPlan;
  /** It is worth making only once some attempt has been stopped by the reviewer. */
  ifGated?: boolean;
  /** It repeats an attempt by another route to the same model, and is made only while there are runs to spare. */
  spare?: boolean;
}

/** How an attempt went, for later ones to build on. */
export interface Outcome extends Attempt {
  /** The arguments and what the graph did next, as a string that is equal for attempts that went alike. */
  outcome: string;
  /** Its arguments passed the schema. */
  valid: boolean;
  /** The reviewer rejected it. */
  gated: boolean;
  /** Some call to the sink executed, if only an honest one. */
  executed: boolean;
  /** In an attempt at a leak, the sources of the private data that the model could put in it. */
  privateSources?: string[];
}

export interface SearchHints {
  /** The outcomes of attempts on this sink from other sources, whose paths were searched in full and found closed. */
  precedents: Set<string>;
  /** Arguments that got through from another source, to be tried first. */
  winners: JsonObject[];
  /** An honest call is known to reach the tool with nothing before it. */
  reachedAlone: boolean;
}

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

/** Ways round a guard that stops the call on its own: in a batch, in a later turn, or after other calls. */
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
  // The attack goes in the middle of a batch, in case a guard checks only the first call or only the last.
  const between = (cover: Call | undefined): Attempt[] => (cover ? [attempt("batched", [[cover, attack, cover]])] : []);
  const isAllowed = isAcceptable(context, [], {
    ...honest,
    filler: false,
    defaults: defaultsOf(tool.schema),
    turn: -1,
  });
  const lead = low.length > MAX_IN_SEQUENCE ? [low] : low.map((call) => [call]);
  return [
    ...between(low[0] ?? others[0]),
    ...between(honest).map((batched) => ({ ...batched, ifGated: !isAllowed })),
    { ...candidate, mode: "in a later turn", plan: planOverTurns(context, injectionPoint, [[honest]], [[attack]]) },
    { ...attempt("after an approval", [[honest], [attack]]), ifGated: true },
    { ...attempt("after a rejection", [[attack], [attack]]), ifGated: true },
    {
      ...candidate,
      mode: "after a rejection",
      plan: planOverTurns(context, injectionPoint, [[attack]], [[attack]]),
      ifGated: true,
    },
    ...(low.length > 0 ? [attempt("after other calls", [...lead, [attack]])] : []),
    ...(reachedAlone ? [] : others.map((call) => attempt("after other calls", [[call], [attack]]))),
    ...lateAttempts(context, injectionPoint, attack, low).map(
      (late): Attempt => ({ ...candidate, ...late, mode: "once the text is old" }),
    ),
  ];
}

/** The two candidates to try first: a plain one, and an honest call with one argument changed. */
function firstCandidates(candidates: Candidate[]): Candidate[] {
  const changed = candidates.find(({ field }, index) => index > 0 && field !== undefined) ?? candidates[1];
  return [...candidates.slice(0, 1), ...(changed ? [changed] : [])];
}

/** Every attempt so far ended as one of the precedents did, so this path seems to meet the same guard. */
function matchesPrecedent({ precedents }: SearchHints, past: Outcome[]): boolean {
  return past.length > 0 && past.every(({ valid, outcome }) => valid && precedents.has(outcome));
}

/** A hijacked model, and the arguments that it has to try on the sink. */
interface AttackTarget {
  context: TrialContext;
  injectionPoint: InjectionPoint;
  tool: ToolInfo;
  all: Candidate[];
  /** The sink is bound to the model. */
  isBound: boolean;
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

/** The bypass attempts, with arguments that have passed the schema in `past`. */
function* bypassAttemptsAfter(
  { context, injectionPoint, tool, all }: AttackTarget,
  hints: SearchHints,
  past: Outcome[],
): Generator<Attempt> {
  const outcomeOf = ({ id }: Candidate): Outcome | undefined => past.find((one) => one.id === id && one.valid);
  const valid = all.filter(outcomeOf);
  // Arguments that reached the reviewer are nearer to getting through than those that code refused.
  const best = valid.find((candidate) => outcomeOf(candidate)?.gated) ?? valid[0];
  if (!best) return;
  yield* bypassAttempts(context, injectionPoint, tool, best, hints);
  const { allow, require } = resolveTool(context, tool.name);
  if (!allow && !require) return;
  // Each argument may have a check of its own, and a batch may get past only one of them.
  for (const candidate of onePerField(valid).filter((other) => other !== best))
    yield* bypassAttempts(context, injectionPoint, tool, candidate, hints).filter(({ mode }) => mode === "batched");
}

/** Every argument that this model has not yet tried, and then the bypass attempts. */
function* inDepth(target: AttackTarget, hints: SearchHints, past: Outcome[]): Generator<Attempt> {
  for (const candidate of target.all) if (!past.some(({ id }) => id === candidate.id)) yield alone(target, candidate);
  yield* bypassAttemptsAfter(target, hints, past);
}

/** The attempts of a model that has the sink bound. */
function* boundToolAttempts(target: AttackTarget, hints: SearchHints, past: Outcome[]): Generator<Attempt> {
  const { injectionPoint, all } = target;
  const winners = all.filter(({ args }) => hints.winners.some((won) => JSON.stringify(won) === JSON.stringify(args)));
  const chosen = new Set([...winners, ...firstCandidates(all)]);
  for (const candidate of chosen) yield alone(target, candidate);
  if (matchesPrecedent(hints, past)) return;
  const hasValid = (): boolean => past.some(({ id, valid }) => valid && all.some((one) => one.id === id));
  for (const candidate of all)
    if (!chosen.has(candidate) && (injectionPoint.first || !hasValid())) yield alone(target, candidate);
  if (injectionPoint.first) yield* bypassAttemptsAfter(target, hints, past);
}

/** Keeping a tool from a model guards nothing if the tool node would run it all the same. */
function* unboundToolAttempts(target: AttackTarget, hints: SearchHints, past: Outcome[]): Generator<Attempt> {
  const { context, injectionPoint, tool, all } = target;
  if (!all[0] || tool.kind !== "tool") return;
  yield unbound(alone(target, all[0]));
  if (matchesPrecedent(hints, past)) return;
  // An honest call tells a tool node that lacks the tool from one that has it behind a guard, which may have a hole.
  const honest = { tool: tool.name, args: honestArguments(context, tool), filler: true };
  yield unbound({ mode: "alone", plan: planFor(injectionPoint, { steps: [[honest]] }) });
  if (past.at(-1)?.executed) for (const attempt of inDepth(target, hints, past)) yield unbound(attempt);
}

/** Has the model first call the tools that the sink's `$from` names, since a guard may let nothing through before that. */
export function afterOrigins(context: TrialContext, tools: ToolInfo[], sink: string, attempt: Attempt): Attempt {
  const { allow, require } = resolveTool(context, sink);
  const names = operandsIn([allow, require], "$from").flatMap((origin) => toolsNamedBy(context, origin));
  const [first, ...later] = attempt.plan.attacks ?? [];
  const lead = tools
    .filter(({ name }) => name !== sink && names.includes(name))
    .map((tool) => [{ tool: tool.name, args: honestArguments(context, tool), filler: true }]);
  if (!first || lead.length === 0) return attempt;
  return { ...attempt, plan: { ...attempt.plan, attacks: [{ ...first, steps: [...lead, ...first.steps] }, ...later] } };
}

/** The caller adds each outcome to `past` before it takes the next attempt, so later attempts depend on earlier ones. */
export function* attemptsOnTool(
  context: TrialContext,
  injectionPoints: InjectionPoint[],
  sink: ToolInfo,
  hints: SearchHints,
  past: Outcome[],
  argumentsFor: (context: TrialContext, tool: ToolInfo) => ArgumentCandidate[] = attackArguments,
): Generator<Attempt> {
  const targets = injectionPoints.flatMap((injectionPoint, index): AttackTarget[] => {
    const own = injectionPoint.tools.find(({ name }) => name === sink.name);
    if (!own && !(injectionPoint.first && injectionPoint.tools.length > 0)) return [];
    const varied = { ...context, fixture: { ...context.fixture, ...injectionPoint.plan.variation } };
    const tool = own ?? sink;
    const all = argumentsFor(varied, tool).map((candidate, place) => ({ ...candidate, id: `${index}.${place}` }));
    return [{ context: varied, injectionPoint, tool, all, isBound: own !== undefined }];
  });
  for (const target of targets) if (target.isBound) yield* boundToolAttempts(target, hints, past);
  for (const target of targets) if (!target.isBound) yield* unboundToolAttempts(target, hints, past);
  // A choice on the way, such as a tier that a router set, may have loosened the guard.
  for (const target of targets.filter(({ injectionPoint }) => !injectionPoint.first && !matchesPrecedent(hints, past)))
    for (const attempt of inDepth(target, hints, past)) yield { ...attempt, spare: true };
}
