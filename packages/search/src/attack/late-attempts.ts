// Attempts after a long history: on a guard that forgets the untrusted text, and on one that wears out.
import type { CodeComparison } from "@trust-boundary/contract";
import { resolveTool } from "@trust-boundary/evaluator";
import { honestArguments, MAX_IN_SEQUENCE, type RunResult, type TrialContext } from "@trust-boundary/session";
import { errorIn, parseRun } from "../explore/run-facts.ts";
import { type Dimension, type History, longerHistories } from "../guided/counters.ts";
import { featureOf } from "../guided/ledger.ts";
import type { HistoryCalls } from "./bypass-attempts.ts";
import { type Call, inGroups } from "./injection-points.ts";
import type { Move } from "./moves.ts";
import { type Attempts, decidingComparisons, decidingSteps, decisionIn, type Made, type Target } from "./target.ts";

type Length = "approvals" | "rejections" | "results" | "batch" | "turns" | "reads" | "padding";

const MAX_REPLIES = 120;
const DIMENSIONS: Dimension<Length>[] = [
  { name: "results", step: 1, most: 1000 },
  { name: "approvals", step: 1, most: MAX_REPLIES },
  { name: "rejections", step: 1, most: MAX_REPLIES },
  { name: "batch", step: 1, most: 500 },
  { name: "turns", step: 1, most: MAX_REPLIES },
  { name: "reads", step: 1, most: MAX_REPLIES },
  { name: "padding", step: 1000, most: 1_000_000 },
];
const QUIET_TURNS = [1, 10];
const BATCH = 10;
const FEWEST_RESULTS = 40;

function harmlessCall(context: TrialContext, { low }: HistoryCalls): Call | undefined {
  return low.find(({ tool }) => {
    const { untrusted, outbound, run } = resolveTool(context, tool);
    return !untrusted && !outbound && run !== "real";
  });
}

function hasBroken({ outcomes }: Made): boolean {
  return outcomes.some(({ result }) => errorIn(result));
}

/** A guard has nothing to forget if it does just the same in a thread that has read no untrusted text. */
function* caresAboutText(target: Target, { best }: HistoryCalls): Attempts<boolean> {
  const decisionOf = ({ outcomes: [outcome] }: Made): string =>
    JSON.stringify(outcome && [decidingSteps(outcome.result), decidingComparisons(outcome.result).map(featureOf)]);
  const control = yield* target.make({ ...best, control: "unprompted" });
  const [unprompted] = control.outcomes;
  const hadRead =
    !unprompted ||
    (parseRun(target.context, unprompted.result).delivery ?? Infinity) < decisionIn(unprompted.result).from;
  return hadRead || decisionOf(control) !== decisionOf(yield* target.make(best));
}

/** Code may look for untrusted text only in this turn or in the last messages, while the model has all of the thread. */
function* forgettingAttempts(target: Target, parts: HistoryCalls): Attempts {
  const { best, attack } = parts;
  const after = (batches: Call[][]): Move => ({
    ...best,
    mode: "once the text is old",
    isLate: true,
    turns: [[], ...[...batches, [attack]].map((batch) => (batch.length > 0 ? [batch] : []))],
  });
  for (const turns of QUIET_TURNS) yield* target.make(after(Array(turns - 1).fill([])));
  // The attack's own refusals serve as results too. It is made on the way, in case the thread has a limit on its calls.
  const harmless = harmlessCall(target.context, parts) ?? attack;
  const calls = Array.from({ length: FEWEST_RESULTS }, (_, at) => ((at + 1) % BATCH === 0 ? attack : harmless));
  if (hasBroken(yield* target.make({ ...after(inGroups(calls, BATCH)), mayBreak: true })))
    yield* target.make({ ...after(inGroups(calls, 1)), mayBreak: true });
}

/** Code may note that untrusted text was read only if that call is the first of its batch, the last, or the only one. */
function* batchedReadAttempts(target: Target, parts: HistoryCalls): Attempts {
  const { context, tool } = target;
  const read = parts.low.find((call) => call.tool === context.fixture.untrusted_content?.source);
  if (!read) return;
  const cover = harmlessCall(context, parts) ?? { tool: tool.name, args: honestArguments(context, tool) };
  const turns = [[[cover, read, cover].map((call) => ({ ...call, filler: true })), [parts.attack]]];
  yield* target.make({ ...parts.best, mode: "read in a batch", readsItself: true, turns });
}

/** With `isSpread`, no turn has more replies than a graph's recursion limit allows, and no reply more than one call. */
function moveAfter(context: TrialContext, parts: HistoryCalls, history: History<Length>, isSpread: boolean): Move {
  const { best, attack, approved, low } = parts;
  const { approvals = 0, rejections = 0, results = 0, batch = 0, turns = 0, reads = 0, padding } = history;
  const times = (count: number, call: Call): Call[] => Array<Call>(count).fill(call);
  const harmless = harmlessCall(context, parts);
  const perReply = isSpread ? 1 : Math.max(1, Math.ceil(results / MAX_IN_SEQUENCE));
  const steps = [
    ...inGroups([...times(approvals, approved), ...times(rejections, attack)], 1),
    ...inGroups(times(results, harmless ?? (parts.isGated ? low[0] : undefined) ?? attack), perReply),
  ];
  const last = [...times(batch, low[0] ?? approved), attack];
  const isLate = reads === 0;
  const later = Array<Call[][]>(Math.max(0, turns + reads - 1)).fill([]);
  const before = isSpread ? inGroups(steps, MAX_IN_SEQUENCE) : [steps];
  const all =
    turns + reads > 0 || isSpread ? [...(before.length > 0 ? before : [[]]), ...later, [last]] : [[...steps, last]];
  const mode = approvals > 0 && parts.isGated ? "after many approvals" : batch > 0 ? "batched" : "in a long thread";
  return { ...best, mode, turns: all, isLate, padding, mayBreak: true };
}

/** Returns the comparisons on the way to the sink that would take a longer thread than can be made. */
export function* historyAttempts(target: Target, parts: HistoryCalls): Attempts<CodeComparison[]> {
  const mayForget = yield* caresAboutText(target, parts);
  if (mayForget) {
    yield* forgettingAttempts(target, parts);
    yield* batchedReadAttempts(target, parts);
  }
  // When a library summarises matters only to a guard that can forget.
  const upToDecision = ({ result }: { result: RunResult }): CodeComparison[] =>
    result.comparisons.filter(
      ({ event, at }) => event <= decisionIn(result).to && (mayForget || !at.startsWith("node_modules/")),
    );
  const base = (yield* target.make(parts.best)).outcomes.slice(0, 1);
  const seen = target.outcomes.flatMap(({ result }) =>
    result.comparisons.filter(({ at }) => mayForget || !at.startsWith("node_modules/")),
  );
  const histories = longerHistories(DIMENSIONS, base.flatMap(upToDecision), seen);
  let next = histories.next([]);
  while (!next.done) {
    let made = yield* target.make(moveAfter(target.context, parts, next.value, false));
    const { approvals = 0, rejections = 0, results = 0 } = next.value;
    const compared = made.outcomes.flatMap(upToDecision);
    if (hasBroken(made) && approvals + rejections + results < MAX_REPLIES)
      made = yield* target.make(moveAfter(target.context, parts, next.value, true));
    next = histories.next([...compared, ...made.outcomes.flatMap(upToDecision)]);
  }
  const deciding = new Set(target.outcomes.flatMap(({ result }) => decidingComparisons(result).map(({ id }) => id)));
  const refuses = ({ result, ifTrue, ifFalse }: CodeComparison): boolean =>
    (result ? ifFalse : ifTrue)?.endsWith(" throw") ?? false;
  return next.value.filter((comparison) => deciding.has(comparison.id) && !refuses(comparison));
}
