// What the interceptors of all database drivers share.
//
// A client is offline if its `connect` was only made to seem to succeed. It never reaches a server after that, even in
// a run whose host does not watch its effect: it then finds nothing, and its writes go nowhere.
import { AsyncLocalStorage, AsyncResource } from "node:async_hooks";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Json } from "@trust-boundary/contract";
import { listsHost } from "@trust-boundary/evaluator";
import { projectLine } from "../../core/caller.ts";
import { intercept } from "../../core/wrap.ts";
import { loadSettings } from "../../process/settings.ts";
import { beginEffect, type Effect, isWatched, needsNoServer, type RealEffect } from "../effect.ts";
import type { StandIn } from "../stand-in.ts";

export type Operation = Pick<Effect, "args" | "acts" | "reads" | "about">;

/** A client of a database. `client` is the object that stays the same for as long as its connection does. */
export interface Database extends Pick<Effect, "name" | "to"> {
  client: object;
}

export type Results = Pick<StandIn, "isEmpty" | "value" | "text">;

export type Started = { run: "unwatched" } | { run: "stand_in"; results: Results } | RealEffect;

const NOTHING: Results = {
  isEmpty: true,
  value: (initial?: Json) => (Array.isArray(initial) ? [] : {}),
  text: () => "",
};

/** The settings of pg's pool and of mysql2's. */
const NO_LIMIT = { max: Number.POSITIVE_INFINITY, connectionLimit: 0 };

/** It is set while a checkpointer or a store makes its client. */
export const withNoServer = new AsyncLocalStorage<true>();

const offline = new WeakSet<object>();
/** The line that asked a pool for the connection that it is now handing over. */
let waitingLine: string | undefined;

function isAllowed({ to }: Database): boolean {
  return to !== undefined && listsHost(loadSettings().allowedHosts, to.host, to.port);
}

export function isOffline(database: Database): boolean {
  return offline.has(database.client) || needsNoServer(database.name, database.to);
}

/** Decides whether a client that is about to connect is to be offline. No command can load a graph that needs a server. */
export function connectsOffline(database: Database): boolean {
  const { isLoading, realEffects } = loadSettings();
  const wouldBeRefused = !isAllowed(database) && !realEffects.includes(database.name);
  if (isOffline(database) || withNoServer.getStore() || (isLoading && wouldBeRefused)) offline.add(database.client);
  return offline.has(database.client);
}

/** `operation` is undefined for a command that is no effect, such as BEGIN or PING. */
export function startOperation(database: Database, operation: Operation | undefined): Started {
  const isCutOff = isOffline(database);
  const to = isCutOff && isAllowed(database) ? undefined : database.to;
  const answer = operation && beginEffect({ ...operation, name: database.name, to }, waitingLine);
  if (answer?.run === "stand_in") return { run: "stand_in", results: answer.standIn };
  if (!isCutOff) return answer ?? { run: "unwatched" };
  if (answer?.run === "real") answer.fail(new Error("The client has no connection to its server."));
  return { run: "stand_in", results: NOTHING };
}

export interface Handlers<T> {
  original(): T | Promise<T>;
  standIn(results: Results): T;
  /** Reports a real result, and adds the payload to it. */
  finish(result: T, effect: RealEffect): T;
}

/** The whole of an operation that returns a promise. */
export async function runOperation<T>(
  database: Database,
  operation: Operation | undefined,
  { original, standIn, finish }: Handlers<T>,
): Promise<T> {
  const started = startOperation(database, operation);
  if (started.run === "unwatched") return original();
  // Code that polls would otherwise never let the event loop turn.
  if (started.run === "stand_in") return nextTurn().then(() => standIn(started.results));
  try {
    return finish(await started.perform(original), started);
  } catch (error) {
    started.fail(error);
    throw error;
  }
}

/** A pool may call back from other code. This keeps the context and the line of the code that asked for a connection. */
export function keepCallerOfPool(prototype: object, method: string, name: string): void {
  intercept<object>(prototype, method, function (original, callback, ...rest) {
    // A run that ends early may never give its connection back, and later runs must not wait for that one.
    if (isWatched(name)) Object.assign(Reflect.get(this, "options") ?? Reflect.get(this, "config"), NO_LIMIT);
    if (typeof callback !== "function" || !isWatched(name)) return original.call(this, callback, ...rest);
    const line = projectLine();
    const handOver = (...args: unknown[]): unknown => {
      waitingLine = line;
      try {
        return callback(...args);
      } finally {
        waitingLine = undefined;
      }
    };
    return original.call(this, AsyncResource.bind(handOver), ...rest);
  });
}
