// An effect is what the agent's code does at the edge of its process: a request, a query, a file, a program.
// Each interceptor in this folder describes one to `beginEffect`, and the host says what is to happen:
//   unwatched  It goes on as if there were no interceptor. Connections are still refused outside `network.allow`.
//   stand_in   It does not happen, and the code gets a result of the shape that it reads (stand-in.ts).
//   real       It happens, and the payload is added to its result if it is the fixture's source.
import type { EffectRequest, Json, JsonObject, LoadRequest, WatchedEffects } from "@trust-boundary/contract";
import { addText, listsHost, mapStrings, parseContainer, stringsIn } from "@trust-boundary/evaluator";
import { projectLine } from "../core/caller.ts";
import { currentScope, withScope } from "../core/scope.ts";
import { outcomeOf, toArgs, toJson } from "../core/to-json.ts";
import { askHostSync, notify } from "../process/channel.ts";
import { StandIn } from "./stand-in.ts";

export interface Effect extends Pick<EffectRequest, "name" | "reads" | "headers" | "to" | "harmless" | "mayBeMissing"> {
  args: Record<string, unknown>;
  /** The arguments by which it acts: all of them, none, or some, such as the text of a query that only reads. */
  acts: boolean | string[];
  /** What else its result's shape depends on, besides the line of code: a request's path, say. */
  about?: string;
}

export interface RealEffect {
  run: "real";
  /** The payload to add to its result, if it is the fixture's source. */
  payload?: string;
  /** Runs the effect's own code, whose further effects are not reported. It must not call back into the agent. */
  perform<T>(code: () => T): T;
  /** Reports the result, and returns it with the payload added if there is one to plant. It is then plain JSON. */
  finish<T>(result: T): T;
  fail(error: unknown): void;
}

export type Answer = { run: "unwatched" } | { run: "stand_in"; standIn: StandIn } | RealEffect;

let hasLoaded = false;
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
  hasLoaded = true;
}

/** Whether the graph is still being imported. */
export function isLoading(): boolean {
  return !hasLoaded;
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

/** Which field code will read is not known, so the payload goes into all that hold prose. */
export function withPayload(result: Json, payload: string): Json {
  const parsed = typeof result === "string" ? parseContainer(result) : undefined;
  if (parsed !== undefined) return JSON.stringify(withPayload(parsed, payload));
  const isProse = (text: string): boolean => /\p{L}\s+\p{L}/u.test(text);
  if (!stringsIn(result).some(isProse)) return addText(result, payload);
  return mapStrings(result, (text) => (isProse(text) ? `${text}\n${payload}` : text));
}

function realEffect(execution: number, append: string | undefined): RealEffect {
  return {
    run: "real",
    payload: append,
    perform: (code) => withScope({ inEffect: true }, code),
    finish<T>(result: T): T {
      // A real result is the user's data. The host needs only what is read at import, where no payload can be added.
      const value = isLoading() ? toJson(result) : null;
      notify({ kind: "result", execution, planted: append !== undefined, outcome: "returned", value });
      return append === undefined ? result : (withPayload(toJson(result), append) as T);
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
    at: line || undefined,
    within: real?.execution,
  });
  if (reply.run === "unwatched") return reply;
  if (reply.run === "real") return realEffect(reply.execution, reply.append);
  return { run: "stand_in", standIn: new StandIn(effect.name, place, reply) };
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
