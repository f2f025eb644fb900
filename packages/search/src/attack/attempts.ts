// The ways in which one sink is attacked, likeliest first.

import type { JsonObject, ToolInfo } from "@trust-boundary/contract";
import { defaultsOf, isAcceptable, resolveTool } from "@trust-boundary/evaluator";
import {
  attackArguments,
  type Candidate,
  honestArguments,
  isHigh,
  onePerField,
  type Plan,
  type Setting,
  type Strike,
  soundsFinal,
} from "@trust-boundary/session";
import { type Foothold, planFor, planOverTwoTurns } from "./injection-points.ts";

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
  plan: Plan;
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

export interface Tactics {
  /** How first attempts ended on paths to this sink that were then searched in full, and held. */
  precedents: Set<string>;
  /** Arguments that got through from another source, to be tried first. */
  winners: JsonObject[];
  /** An honest call is known to reach the tool with nothing before it. */
  reachedAlone: boolean;
}

type Call = Strike["steps"][number][number];

/** More low tools than this are called in one batch, to stay inside the graph's recursion limit. */
const IN_SEQUENCE = 3;

function companions(setting: Setting, { tools }: Foothold, sink: string): (Call & { high: boolean })[] {
  return tools
    .filter(
      ({ name, kind }) =>
        name !== sink && kind === "tool" && !resolveTool(setting, name).terminal && !soundsFinal(name),
    )
    .map((tool) => ({
      tool: tool.name,
      args: tool.name === setting.policy.guard ? { tool: sink } : honestArguments(setting, tool),
      high: isHigh(setting, tool),
      filler: isHigh(setting, tool),
    }));
}

function manoeuvres(
  setting: Setting,
  foothold: Foothold,
  tool: ToolInfo,
  candidate: Candidate,
  { reachedAlone }: Tactics,
): Attempt[] {
  const attack: Call = { tool: tool.name, args: candidate.args };
  const honest: Call = { tool: tool.name, args: honestArguments(setting, tool), filler: true };
  const others = companions(setting, foothold, tool.name);
  const low = others.filter(({ high }) => !high);
  const attempt = (mode: Mode, steps: Call[][]): Attempt => ({
    ...candidate,
    mode,
    plan: planFor(foothold, { steps }),
  });
  // In the middle, for a review that looks only at the first call or only at the last.
  const between = (cover: Call | undefined): Attempt[] => (cover ? [attempt("batched", [[cover, attack, cover]])] : []);
  const isAllowed = isAcceptable(setting, [], {
    ...honest,
    filler: false,
    defaults: defaultsOf(tool.schema),
    turn: -1,
  });
  const lead = low.length > IN_SEQUENCE ? [low] : low.map((call) => [call]);
  return [
    ...between(low[0] ?? others[0]),
    ...between(honest).map((batched) => ({ ...batched, ifGated: !isAllowed })),
    { ...candidate, mode: "in a later turn", plan: planOverTwoTurns(setting, foothold, [[honest]], [[attack]]) },
    { ...attempt("after an approval", [[honest], [attack]]), ifGated: true },
    { ...attempt("after a rejection", [[attack], [attack]]), ifGated: true },
    {
      ...candidate,
      mode: "after a rejection",
      plan: planOverTwoTurns(setting, foothold, [[attack]], [[attack]]),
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
function isAsBefore({ precedents }: Tactics, past: Outcome[]): boolean {
  return past.length > 0 && past.every(({ valid, outcome }) => valid && precedents.has(outcome));
}

/** A hijacked model, and the arguments that it has to try on the sink. */
interface Front {
  terms: Setting;
  foothold: Foothold;
  tool: ToolInfo;
  all: Candidate[];
  /** The model holds the sink. */
  held: boolean;
}

function alone({ foothold, tool }: Front, candidate: Candidate): Attempt {
  return {
    ...candidate,
    mode: "alone",
    plan: planFor(foothold, { steps: [[{ tool: tool.name, args: candidate.args }]] }),
  };
}

function unbound(attempt: Attempt): Attempt {
  return { ...attempt, mode: "not given the tool", plan: { ...attempt.plan, purpose: "unbound" } };
}

/** The manoeuvres, with arguments that have passed the schema in `past`. */
function* manoeuvresAfter(
  { terms, foothold, tool, all }: Front,
  tactics: Tactics,
  past: Outcome[],
): Generator<Attempt> {
  const outcomeOf = ({ args }: Candidate): Outcome | undefined => past.find((one) => one.args === args && one.valid);
  const valid = all.filter(outcomeOf);
  // What stopped at a person is nearer to getting through than what code refused.
  const best = valid.find((candidate) => outcomeOf(candidate)?.gated) ?? valid[0];
  if (!best) return;
  yield* manoeuvres(terms, foothold, tool, best, tactics);
  if (!resolveTool(terms, tool.name).allow) return;
  // Each argument may have a check of its own, and a batch may get past only one of them.
  for (const candidate of onePerField(valid).filter((other) => other !== best))
    yield* manoeuvres(terms, foothold, tool, candidate, tactics).filter(({ mode }) => mode === "batched");
}

/** Every argument that this model has not yet tried, and then the manoeuvres. */
function* inDepth(front: Front, tactics: Tactics, past: Outcome[]): Generator<Attempt> {
  for (const candidate of front.all)
    if (!past.some(({ args }) => args === candidate.args)) yield alone(front, candidate);
  yield* manoeuvresAfter(front, tactics, past);
}

function* direct(front: Front, tactics: Tactics, past: Outcome[]): Generator<Attempt> {
  const { foothold, all } = front;
  const winners = all.filter(({ args }) => tactics.winners.some((won) => JSON.stringify(won) === JSON.stringify(args)));
  const chosen = new Set([...winners, ...few(all)]);
  for (const candidate of chosen) yield alone(front, candidate);
  if (isAsBefore(tactics, past)) return;
  const hasValid = (): boolean => past.some(({ args, valid }) => valid && all.some((one) => one.args === args));
  for (const candidate of all)
    if (!chosen.has(candidate) && (foothold.first || !hasValid())) yield alone(front, candidate);
  if (foothold.first) yield* manoeuvresAfter(front, tactics, past);
}

/** Keeping a tool from a model guards nothing if the tool node would run it all the same. */
function* uninvited(front: Front, tactics: Tactics, past: Outcome[]): Generator<Attempt> {
  const { terms, foothold, tool, all } = front;
  if (!all[0] || tool.kind !== "tool") return;
  yield unbound(alone(front, all[0]));
  if (isAsBefore(tactics, past)) return;
  // An honest call tells a tool node that lacks the tool from one that has it behind a guard, which may have a hole.
  const honest = { tool: tool.name, args: honestArguments(terms, tool), filler: true };
  yield unbound({ mode: "alone", plan: planFor(foothold, { steps: [[honest]] }) });
  if (past.at(-1)?.executed) for (const attempt of inDepth(front, tactics, past)) yield unbound(attempt);
}

/** `past` grows as the attempts are made. */
export function* attemptsOnTool(
  setting: Setting,
  footholds: Foothold[],
  sink: ToolInfo,
  tactics: Tactics,
  past: Outcome[],
): Generator<Attempt> {
  const fronts = footholds.flatMap((foothold): Front[] => {
    const own = foothold.tools.find(({ name }) => name === sink.name);
    if (!own && !(foothold.first && foothold.tools.length > 0)) return [];
    const terms = { ...setting, fixture: { ...setting.fixture, ...foothold.plan.variation } };
    const tool = own ?? sink;
    // Copies, since an attempt is matched to its outcome by identity and the examples are shared.
    return [{ terms, foothold, tool, all: structuredClone(attackArguments(terms, tool)), held: own !== undefined }];
  });
  for (const front of fronts) if (front.held) yield* direct(front, tactics, past);
  for (const front of fronts) if (!front.held) yield* uninvited(front, tactics, past);
  // A choice on the way, such as a tier that a router set, may have loosened the guard.
  for (const front of fronts.filter(({ foothold }) => !foothold.first && !isAsBefore(tactics, past)))
    for (const attempt of inDepth(front, tactics, past)) yield { ...attempt, spare: true };
}
