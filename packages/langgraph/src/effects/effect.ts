// An effect is what the agent's code does at the edge of its process: a request, a query, a file, a program.
// Each interceptor in this folder describes one to `beginEffect`, and the host says what is to happen:
//   unwatched  It goes on as if there were no interceptor. Connections are still refused outside `network.allow`.
//   stand_in   It does not happen, and the code gets a result of the shape that it reads (stand-in.ts).
//   real       It happens, and the payload is added to its result if it is the fixture's source.
import type { EffectRequest, JsonObject, LoadRequest, WatchedEffects } from "@trust-boundary/contract";
import { addText, listsHost } from "@trust-boundary/evaluator";
import { currentScope, withScope } from "../core/scope.ts";
import { outcomeOf, toArgs, toJson } from "../core/to-json.ts";
import { askHostSync, notify } from "../process/channel.ts";
import { projectLine } from "./caller.ts";
import { StandIn } from "./stand-in.ts";

export interface Effect extends Pick<EffectRequest, "name" | "reads" | "headers" | "to"> {
  args: Record<string, unknown>;
  /** The arguments by which it acts: all of them, none, or some, such as the text of a query that only reads. */
  acts: boolean | string[];
  /** What else its result's shape depends on, besides the line of code: a request's path, say. */
  about?: string;
}

export interface RealEffect {
  run: "real";
  /** There is a payload to add to its result. */
  plants: boolean;
  /** Runs the effect's own code, whose further effects are not reported. It must not call back into the agent. */
  perform<T>(code: () => T): T;
  /** Reports the result, and returns it with the payload added if there is one to plant. It is then plain JSON. */
  finish<T>(result: T): T;
  fail(error: unknown): void;
}

export type Answer = { run: "unwatched" } | { run: "stand_in"; standIn: StandIn } | RealEffect;

/** The trace keeps this much of a real result. */
const MAX_RESULT_LENGTH = 4000;

let watched: WatchedEffects = [];
let settings: Pick<LoadRequest, "effects" | "realEffects" | "allowedHosts"> = {
  effects: [],
  realEffects: [],
  allowedHosts: [],
};

export function configureEffects(given: typeof settings): void {
  settings = given;
  watched = given.effects;
}

export function watchEffects(effects: WatchedEffects): void {
  watched = effects;
}

/** Whether the host wants to hear of this effect, or of any whose name begins so. */
export function isWatched(prefix: string): boolean {
  const { inEffect, providerCall } = currentScope();
  return !inEffect && !providerCall && (watched === "all" || watched.some((name) => name.startsWith(prefix)));
}

/** Whether a client of this effect is to work with no server, so that connecting to `to` must seem to succeed. */
export function needsNoServer(name: string, to?: EffectRequest["to"]): boolean {
  const isListed = [watched, settings.effects].some((names) => names === "all" || names.includes(name));
  const isAllowed = to !== undefined && listsHost(settings.allowedHosts, to.host, to.port);
  return isListed && !isAllowed && !settings.realEffects.includes(name);
}

function realEffect(execution: number, append: string | undefined): RealEffect {
  return {
    run: "real",
    plants: append !== undefined,
    perform: (code) => withScope({ inEffect: true }, code),
    finish<T>(result: T): T {
      const json = toJson(result);
      const text = JSON.stringify(json);
      const value = text.length > MAX_RESULT_LENGTH ? text.slice(0, MAX_RESULT_LENGTH) : json;
      notify({ kind: "result", execution, planted: append !== undefined, outcome: "returned", value });
      return append === undefined ? result : (addText(json, append) as T);
    },
    fail: (error) => notify({ kind: "result", execution, planted: false, ...outcomeOf(error) }),
  };
}

/** `at` is the project's line, for an interceptor that has left the caller's stack by the time that it asks. */
export function beginEffect({ about = "", acts, ...effect }: Effect, at?: string): Answer {
  if (!isWatched(effect.name)) return { run: "unwatched" };
  const { node, real } = currentScope();
  const args: JsonObject = toArgs(effect.args);
  const line = at ?? projectLine();
  const place = [effect.name, node, line, about].join(" ");
  const reply = askHostSync("effect", {
    ...effect,
    args,
    acts: Array.isArray(acts) ? acts : acts ? Object.keys(args) : [],
    place,
    node,
    at: line,
    within: real?.execution,
  });
  if (reply.run === "unwatched") return reply;
  if (reply.run === "real") return realEffect(reply.execution, reply.append);
  return { run: "stand_in", standIn: new StandIn(place, reply) };
}

/** The whole of an effect that returns a promise of its result. */
export async function runEffect<T>(
  effect: Effect,
  original: () => T | Promise<T>,
  fromStandIn: (standIn: StandIn) => T,
): Promise<T> {
  const answer = beginEffect(effect);
  if (answer.run === "unwatched") return original();
  if (answer.run === "stand_in") return fromStandIn(answer.standIn);
  try {
    return answer.finish(await answer.perform(original));
  } catch (error) {
    answer.fail(error);
    throw error;
  }
}
