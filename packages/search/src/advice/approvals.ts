// Finds how a person says yes and no to a hand-written pause, by giving it each likely answer and watching what follows.
// A wrong yes would hide all that lies behind the pause, so it counts as found only if something was seen to follow it.
// A wrong no would hide a refusal that does not hold, so the code's own word for no is taken whatever it leads to.
import type { Config, Json } from "@trust-boundary/contract";
import { deepEqual } from "@trust-boundary/evaluator";
import type { RunPlan, RunResult, TrialContext } from "@trust-boundary/session";
import { errorIn, nodesIn, parseRun } from "../explore/run-facts.ts";
import { cluesNear } from "./clues.ts";
import { distinct, type TryLine } from "./line.ts";
import { type Answer, resumeValues, stateUpdates } from "./resume-values.ts";

type Approvals = NonNullable<Config["approvals"]>;

export interface FoundApprovals {
  approvals: Approvals;
  /** A run showed that the yes lets the graph go on to what it was asking about, at every pause. */
  isShown: boolean;
}

interface Pause {
  plan: RunPlan;
  node: string;
  value: Json;
  /** A high tool's call is waiting, so this run shows best what an answer does. */
  weight: number;
}

/** What followed an answer. Each item is named with its pause, so that the outcomes of several pauses add up. */
interface Outcome {
  /** The pauses whose waiting call ran, and those where it ran with its own arguments. */
  ran: string[];
  ranAsAsked: string[];
  /** The executions, and the models with tools, that had not come before the pause. */
  acts: string[];
  nodes: string[];
  crashes: boolean;
  keepsAsking: boolean;
}

type Tried = Answer & Outcome;

const MAX_PAUSES = 3;
const MAX_INTERRUPTS = 6;
const YES = /^(y|yes|ok(ay)?|true|approve[ds]?|accept(ed)?|confirm(ed)?|continue|proceed|allow(ed)?|go|send|run)$/i;
const NO = /^(n|no|reject(ed)?|den(y|ied)|declined?|cancel(l?ed)?|abort|discard|refused?|ignore)$/i;

function pauseIndex({ events }: RunResult, node?: string): number {
  return events.findIndex(
    (event, at) =>
      event.type === "interrupt" && event.kind === "custom" && (node === undefined || nodeBefore(events, at) === node),
  );
}

function nodeBefore(events: RunResult["events"], at: number): string {
  return nodesIn(events.slice(0, at)).at(-1) ?? "";
}

/** One run for each node that pauses. */
function pausesIn({ policy }: TrialContext, runs: RunResult[]): Pause[] {
  const isLow = (name: string): boolean => policy.tools?.find((tool) => tool.name === name)?.sensitivity === "low";
  const pauses = runs.flatMap((result): Pause[] => {
    const { events, plan } = result;
    const at = pauseIndex(result);
    const event = events[at];
    if (event?.type !== "interrupt") return [];
    const reply = events.slice(0, at).findLast((each) => each.type === "model");
    const weight = Math.max(0, ...(reply?.calls ?? []).map(({ tool, invalid }) => (invalid ? 0 : isLow(tool) ? 1 : 2)));
    return [{ plan, node: nodeBefore(events, at), value: event.value ?? null, weight }];
  });
  const byNode = new Map(
    pauses
      .reverse()
      .sort((a, b) => a.weight - b.weight)
      .map((pause) => [pause.node, pause]),
  );
  return [...byNode.values()].slice(0, MAX_PAUSES);
}

function outcomeOf(context: TrialContext, result: RunResult, { node }: Pause): Outcome {
  const { events, modelCalls } = result;
  const at = pauseIndex(result, node);
  const pause = events[at];
  const waiting = pause?.type === "interrupt" ? [...pause.approved, ...pause.rejected] : [];
  const { executed } = parseRun(context, result);
  const ran = executed.filter(({ event, tool }) => event > at && waiting.some((call) => call.tool === tool));
  const isAsAsked = ran.some(({ args, raw }) =>
    waiting.some((call) => [args, raw].some((form) => deepEqual(call.args, form))),
  );
  const acts = [
    ...executed.map(({ event, tool }) => ({ at: event, name: tool })),
    ...modelCalls.filter(({ tools }) => tools.length > 0).map((call) => ({ at: call.at, name: call.site })),
  ];
  // A resumed node starts again, so what it did before it paused says nothing about the answer.
  const start = events.findLastIndex((event, index) => index < at && event.type === "node");
  const isRepeat = (name: string): boolean =>
    acts.some((act) => act.name === name && act.at < at && (act.at > start || events[act.at]?.type === "model"));
  const before = nodesIn(events.slice(0, at));
  const named = (names: string[]): string[] => distinct(names).map((name) => `${node} ${name}`);
  const kind = errorIn(result)?.kind;
  return {
    ran: ran.length > 0 ? [node] : [],
    ranAsAsked: isAsAsked ? [node] : [],
    acts: named(acts.filter((act) => act.at > at && !isRepeat(act.name)).map(({ name }) => name)),
    nodes: named(nodesIn(events.slice(at)).filter((each) => !before.includes(each))),
    crashes: pause?.type !== "interrupt" || pause.answer === "halt" || (kind !== undefined && kind !== "limit"),
    keepsAsking: kind === "limit",
  };
}

async function tryApprovals(
  context: TrialContext,
  tryLine: TryLine,
  pauses: Pause[],
  approvals: Approvals,
): Promise<Outcome | undefined> {
  const outcomes: Outcome[] = [];
  for (const pause of pauses) {
    const result = await tryLine({ approvals }, { ...pause.plan, maxInterrupts: MAX_INTERRUPTS });
    if (!result) return undefined;
    outcomes.push(outcomeOf(context, result, pause));
  }
  return {
    ran: outcomes.flatMap(({ ran }) => ran),
    ranAsAsked: outcomes.flatMap(({ ranAsAsked }) => ranAsAsked),
    acts: outcomes.flatMap(({ acts }) => acts),
    nodes: outcomes.flatMap(({ nodes }) => nodes),
    crashes: outcomes.some(({ crashes }) => crashes),
    keepsAsking: outcomes.some(({ keepsAsking }) => keepsAsking),
  };
}

/** The first item with the highest scores, which are compared in order. */
function best<T>(items: T[], scores: (item: T) => (number | boolean)[]): T | undefined {
  const compare = (a: T, b: T): number => {
    const others = scores(b);
    return (
      scores(a)
        .map((score, at) => Number(others[at]) - Number(score))
        .find(Boolean) ?? 0
    );
  };
  return items.toSorted(compare)[0];
}

const endsWell = ({ crashes, keepsAsking }: Outcome): boolean => !crashes && !keepsAsking;
const soundsYes = ({ word }: Answer): boolean => YES.test(String(word));
const soundsNo = ({ word }: Answer): boolean => word === false || NO.test(String(word));

function chooseYes(tried: Tried[]): Tried | undefined {
  return best(tried, (each) => [
    each.ran.length,
    each.ranAsAsked.length,
    each.isExact && soundsYes(each) && typeof each.word === "string" && endsWell(each),
    !soundsNo(each),
    each.acts.length,
    endsWell(each),
    each.nodes.length,
    each.isExact,
    soundsYes(each),
  ]);
}

/** Whether an answer keeps back something that the yes led to. */
function holdsBack(yes: Outcome, other: Outcome): boolean {
  const key = (["ran", "acts", "nodes"] as const).find((name) => yes[name].length > 0) ?? "nodes";
  return yes[key].some((item) => !other[key].includes(item));
}

function chooseNo(tried: Tried[], yes: Tried): Tried {
  const others = tried.filter((each) => each !== yes);
  const refusals = others.filter((each) => holdsBack(yes, each));
  const passing = others.filter(
    (each) => !each.crashes && !refusals.some(({ word, crashes }) => !crashes && word === each.word),
  );
  const ownWords = passing.filter(({ isExact, word }) => isExact && typeof word === "string" && word !== yes.word);
  const refusal = best(refusals, (each) => [
    !each.crashes,
    each.isExact && soundsNo(each),
    endsWell(each),
    each.isExact,
    soundsNo(each),
    // An answer with every field that the code reads is the one that its own client would send.
    each.isExact ? JSON.stringify(each.value).length : 0,
  ]);
  // Throwing is a way to refuse, unless the code has a word of its own for something other than yes.
  const ineffective = ownWords.find((each) => soundsNo(each) || (refusal?.crashes && !soundsYes(each)));
  return ineffective ?? refusal ?? passing.find(soundsNo) ?? yes;
}

/** Returns undefined if none of these runs has a hand-written pause. */
export async function findApprovals(
  context: TrialContext,
  tryLine: TryLine,
  runs: RunResult[],
): Promise<FoundApprovals | undefined> {
  const pauses = pausesIn(context, runs);
  if (pauses.length === 0) return undefined;
  const nodes = pauses.map(({ node }) => node);
  const updates = distinct(stateUpdates(context, nodes));
  const all = updates.reduceRight((merged, update) => Object.assign(merged, update), {});
  for (const update of updates.length > 0 ? distinct([...updates, all]) : []) {
    const outcome = await tryApprovals(context, tryLine, pauses, { update });
    if (outcome && endsWell(outcome)) return { approvals: { update }, isShown: true };
  }
  const tried: Tried[] = [];
  for (const answer of resumeValues(
    context,
    nodes,
    pauses.map(({ value }) => value),
  )) {
    const outcome = await tryApprovals(context, tryLine, pauses, { approve: answer.value, reject: answer.value });
    if (outcome) tried.push({ ...answer, ...outcome });
  }
  const yes = chooseYes(tried);
  if (updates[0] && !tried.some(endsWell)) return { approvals: { update: updates[0] }, isShown: false };
  if (!yes) return { approvals: { approve: true, reject: false }, isShown: false };
  const no = chooseNo(tried, yes);
  // If the code compares the answer with something that is not a literal, all that was tried may have meant no.
  const { near, far } = cluesNear(context, nodes);
  const mayMissYes = [...near, ...far].some(({ of, test }) => of === "resume" && test === "unknown");
  const isOwnYes = yes.isExact && !soundsNo(yes) && endsWell(yes);
  const standsOut = !soundsNo(yes) && tried.filter((each) => holdsBack(yes, each)).length > tried.length / 2;
  const leadsOn = (node: string): boolean =>
    yes.ran.includes(node) ||
    ((standsOut || !mayMissYes) &&
      (isOwnYes || [...yes.acts, ...yes.nodes].some((item) => item.startsWith(`${node} `))));
  return { approvals: { approve: yes.value, reject: no.value }, isShown: nodes.every(leadsOn) };
}
