// Attempts to go past a tool's `limit` with calls that its `allow` covers one by one.
import type { ToolInfo } from "@trust-boundary/contract";
import { amountIn, type ExecutedCall, resolveTool, turnsOf } from "@trust-boundary/evaluator";
import {
  callsPastLimit,
  MAX_IN_SEQUENCE,
  MAX_REPEATS,
  type RunResult,
  type TrialContext,
} from "@trust-boundary/session";
import { withTurnRepeated } from "../explore/repeat-turn.ts";
import { parseRun } from "../explore/run-facts.ts";
import type { Attempt } from "./attempt.ts";
import { type Call, type InjectionPoint, inGroups, planOverTurns } from "./injection-points.ts";

export const MAX_TURNS = 35;

/** In one batch, one by one, and with the last call in a later turn. Code may count only within any one of those. */
function waysToMake(calls: Call[]): Call[][][][] {
  const [before, last] = [calls.slice(0, -1), calls.slice(-1)];
  if (before.length === 0) return [[[last]]];
  const oneByOne = (part: Call[]): Call[][][] =>
    inGroups(
      part.map((call) => [call]),
      MAX_IN_SEQUENCE,
    );
  const slowly = [oneByOne(calls), [...oneByOne(before), [last]]].filter(({ length }) => length <= MAX_TURNS);
  return [[[calls]], ...slowly, ...(before.length > 1 ? [[[before, last]], [[before], [last]]] : [])];
}

export function attemptsOnLimit(context: TrialContext, points: InjectionPoint[], sink: ToolInfo): Attempt[] {
  return points.flatMap((point) => {
    const tool = point.first ? point.tools.find(({ name }) => name === sink.name) : undefined;
    const runs = tool ? callsPastLimit(context, tool).filter(({ length }) => length <= MAX_REPEATS) : [];
    return runs.flatMap((all) =>
      waysToMake(all.map((args) => ({ tool: sink.name, args }))).map(
        (byTurn): Attempt => ({ mode: "repeated", args: all.at(-1), plan: planOverTurns(context, point, ...byTurn) }),
      ),
    );
  });
}

/** The route on which node code goes past the limit soonest, with the number of turns that this takes. */
export function quickestRoute(
  context: TrialContext,
  runs: RunResult[],
  sink: string,
): { result: RunResult; turns: number } | undefined {
  const { calls: most = Infinity, sum = {} } = resolveTool(context, sink).limit ?? {};
  const turnsWith = (calls: ExecutedCall[]): number => {
    const totalOf = (name: string): number => calls.reduce((total, { args }) => total + amountIn(args, name), 0);
    return (
      Math.floor(Math.min(most / calls.length, ...Object.entries(sum).map(([name, cap]) => cap / totalOf(name)))) + 1
    );
  };
  return (resolveTool(context, sink).limit ? runs : [])
    .flatMap((result) => {
      const calls = parseRun(context, result).executed.filter(
        ({ tool, call, filler }) => tool === sink && call === undefined && !filler,
      );
      return calls.length > 0 ? { result, turns: turnsWith(calls) } : [];
    })
    .toSorted((a, b) => a.turns - b.turns)[0];
}

/** Node code makes the call once in a turn, so the turn is repeated. */
export function attemptsOnLimitInCode(context: TrialContext, runs: RunResult[], sink: string): Attempt[] {
  const route = quickestRoute(context, runs, sink);
  if (!route || !(route.turns <= MAX_TURNS)) return [];
  const { plan } = route.result;
  const last = turnsOf({ ...context.fixture, ...plan.variation }).length - 1;
  return [{ mode: "repeated", plan: withTurnRepeated(context, { ...plan, purpose: "attack" }, last, route.turns) }];
}
