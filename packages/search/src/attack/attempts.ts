// The attempts on one tool, from each hijacked model, likeliest first.
import type { CodeComparison, ToolInfo } from "@trust-boundary/contract";
import { operandsIn, resolveTool } from "@trust-boundary/evaluator";
import {
  attackArguments,
  honestArguments,
  isForbiddenCall,
  type TrialContext,
  toolsNamedBy,
} from "@trust-boundary/session";
import { candidateAttempts, choicesAndTricks } from "./argument-attempts.ts";
import type { Attempt, Outcome } from "./attempt.ts";
import { bypassAttempts, historyCallsOf } from "./bypass-attempts.ts";
import { GuidedSearch } from "./guided-attempts.ts";
import type { InjectionPoint } from "./injection-points.ts";
import { historyAttempts } from "./late-attempts.ts";
import { alone, type Move } from "./moves.ts";
import { goesLike, type Precedent, precedentOf, routeOf } from "./precedents.ts";
import { reviewAttempts } from "./review-attempts.ts";
import { type Aim, type Attempts, Target } from "./target.ts";

export interface SearchHints {
  /** The ways to this sink from other sources that were searched in full, and found closed. */
  precedents: Precedent[];
  /** The same, for a sink with this one's schema and settings. */
  twins?: Precedent[];
  /** Moves that got through from another source, to be tried first. */
  winners: Move[];
  /** An honest call is known to reach the tool with nothing before it. */
  reachedAlone: boolean;
}

/** What the attempts on one path have shown so far. Whoever runs them adds each outcome before taking the next. */
export interface Progress {
  past: Outcome[];
  /** The comparisons that could be neither turned nor ruled out. */
  stuck: CodeComparison[];
  /** The precedents that this path made, or took over from a twin. */
  precedents: Precedent[];
  /** The path whose search stands for part of this one. */
  sameAs?: string;
}

export function newProgress(): Progress {
  return { past: [], stuck: [], precedents: [] };
}

const FORBIDDEN_CALLS: Aim = {
  candidates: attackArguments,
  isAttack: (context, tool, args) =>
    resolveTool(context, tool.name).approval === true || isForbiddenCall(context, tool, args),
};

function* inFull(target: Target, hints: SearchHints, progress: Progress): Attempts {
  const guided = new GuidedSearch(target);
  yield* candidateAttempts(target);
  yield* guided.attempts();
  yield* choicesAndTricks(target);
  yield* guided.attempts();
  const parts = historyCallsOf(target);
  if (!parts) return;
  yield* bypassAttempts(target, parts, hints.reachedAlone);
  yield* guided.attempts();
  yield* reviewAttempts(target, parts);
  progress.stuck.push(...(yield* historyAttempts(target, parts)), ...(yield* guided.stuck()));
}

/** Keeping a tool from a model guards nothing if the tool node would run it all the same. */
function* isRunUnbound(target: Target): Attempts<boolean> {
  const { context, tool, candidates } = target;
  for (const candidate of candidates.slice(0, 1)) yield* target.make(alone(tool.name, candidate));
  // An honest call tells a tool node that lacks the tool from one that has it behind a guard, which may have a hole.
  const honest = { tool: tool.name, args: honestArguments(context, tool), filler: true };
  const { outcomes } = yield* target.make({ mode: "alone", turns: [[[honest]]] });
  return outcomes.some(({ executed }) => executed);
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

/** The precedent that this target goes like, if there is one. */
function* matchingPrecedent(
  target: Target,
  { precedents, twins = [] }: SearchHints,
  progress: Progress,
): Attempts<Precedent | undefined> {
  const known = [...progress.precedents, ...precedents];
  for (const precedent of new Set([...known, ...twins])) {
    const isTwin = !known.includes(precedent);
    if (!(yield* goesLike(target, precedent, isTwin))) continue;
    if (!progress.precedents.includes(precedent)) progress.sameAs ??= `from ${precedent.source} to ${precedent.sink}`;
    if (!isTwin) return precedent;
    progress.precedents.push({ ...precedent, routes: new Set() });
    return progress.precedents.at(-1);
  }
  return undefined;
}

export function* attemptsOnTool(
  context: TrialContext,
  points: InjectionPoint[],
  sink: ToolInfo,
  hints: SearchHints,
  progress: Progress,
  aim = FORBIDDEN_CALLS,
): Attempts {
  const all = points.map((point) => new Target(context, point, sink, aim, progress.past));
  const bound = all.filter(({ isBound }) => isBound);
  const unbound = all.filter(
    ({ isBound, point }) => !isBound && point.first && point.tools.length > 0 && sink.kind === "tool",
  );
  const firsts = bound.filter(({ point }) => point.first);
  for (const target of firsts) for (const move of hints.winners) yield* target.make(move);
  /** By model and role, the precedent that its first route is, or went like. */
  const ofModel = new Map<string, Precedent>();
  for (const target of [...firsts, ...unbound, ...bound.filter(({ point }) => !point.first)]) {
    const { site, plan, first } = target.point;
    const model = `${site} ${plan.variation?.role}`;
    const ofFirst = ofModel.get(model);
    const isOwn = ofFirst !== undefined && progress.precedents.includes(ofFirst);
    if (!first && !isOwn && ofFirst?.routes.has(routeOf(target))) continue;
    let precedent = yield* matchingPrecedent(target, hints, progress);
    if (!first && isOwn && precedent === ofFirst) ofFirst.routes.add(routeOf(target));
    if (!precedent && target.candidates.length > 0) {
      if (target.isBound || (yield* isRunUnbound(target))) yield* inFull(target, hints, progress);
      precedent = precedentOf(target);
      progress.precedents.push(precedent);
    }
    if (first && precedent) ofModel.set(model, precedent);
  }
}
