// The `ioredis` package. Every command, also one of a pipeline, is an object that is given to `sendCommand`.
import { onRequired } from "../../core/libraries.ts";
import { currentScope } from "../../core/scope.ts";
import { type Class, intercept } from "../../core/wrap.ts";
import type { RealEffect } from "../effect.ts";
import { connectsOffline, type Database, isOffline, startOperation } from "./operation.ts";
import { commandOf, isBlocking, redisOperation, redisReply } from "./redis-commands.ts";
import { finishValue } from "./rows.ts";

const NAME = "db:ioredis";

interface Client {
  status: string;
  options: { host: string; port: number; path?: string };
  setStatus(status: string): void;
  connect(): Promise<void>;
}

interface Command {
  name: string;
  args: unknown[];
  /** It is null where the caller wants buffers. */
  replyEncoding: string | null;
  promise: Promise<unknown>;
  transformReply(reply: unknown): unknown;
  resolve(reply: unknown): void;
}

/** A command that waits for the connection is given to `sendCommand` again. */
const seen = new WeakSet<Command>();
/** For each client that is inside MULTI, how each command's part of the reply to EXEC is to be made. */
const transactions = new WeakMap<Client, ((reply: unknown) => unknown)[]>();

function databaseOf(client: Client): Database {
  const { host, port, path } = client.options;
  return { name: NAME, client, to: path ? { host: path } : { host, port } };
}

function toBuffers(reply: unknown): unknown {
  return typeof reply === "string" ? Buffer.from(reply) : Array.isArray(reply) ? reply.map(toBuffers) : reply;
}

/** Has `make` turn the command's reply into what the agent gets, which inside a transaction happens at its end. */
function onReply(client: Client, command: Command, name: string, make: (reply: unknown) => unknown): void {
  const queued = transactions.get(client);
  if (name === "MULTI") transactions.set(client, []);
  if (name === "EXEC" || name === "DISCARD") transactions.delete(client);
  const isQueued = queued && name !== "EXEC" && name !== "DISCARD";
  if (isQueued) queued.push(make);
  intercept(command, "transformReply", (transform, raw) => {
    const reply = isOffline(databaseOf(client)) ? raw : transform.call(command, raw);
    if (name === "EXEC" && queued && Array.isArray(reply)) return queued.map((part, at) => part(reply[at]));
    return isQueued ? reply : make(reply);
  });
}

function sendReal(client: Client, command: Command, effect: RealEffect, send: () => unknown): unknown {
  // The connection's events must not inherit the scope of this one command.
  if (client.status === "wait") client.connect().catch(() => {});
  command.promise.catch((error) => effect.fail(error));
  return effect.perform(send);
}

function sendCommand(client: Client, command: Command, send: () => unknown): unknown {
  const [database, words] = [databaseOf(client), commandOf([command.name, ...command.args])];
  const [name = ""] = words;
  // A worker that waits for jobs in the background is given none.
  if (isBlocking(words) && currentScope().node === undefined && isOffline(database)) return command.promise;
  const started = startOperation(database, redisOperation(words));
  if (started.run !== "stand_in") {
    onReply(client, command, name, (reply) => (started.run === "real" ? finishValue(reply, started) : reply));
    return started.run === "real" ? sendReal(client, command, started, send) : send();
  }
  const reply = redisReply(words, started.results, "wire", database.to);
  onReply(client, command, name, () => (command.replyEncoding ? reply : toBuffers(reply)));
  setImmediate(() => command.resolve(name === "EXEC" ? [] : "QUEUED"));
  return command.promise;
}

function patchClient(prototype: object): void {
  intercept<Client>(prototype, "connect", function (connect, callback) {
    if (!connectsOffline(databaseOf(this))) return connect.call(this, callback);
    this.setStatus("connecting");
    const ready = Promise.resolve().then(() => {
      for (const status of ["connect", "ready"]) this.setStatus(status);
    });
    return typeof callback === "function" ? ready.then(() => callback(null)) : ready;
  });
  intercept<Client>(prototype, "disconnect", function (disconnect, ...args) {
    return isOffline(databaseOf(this)) ? this.setStatus("end") : disconnect.apply(this, args);
  });
  intercept<Client>(prototype, "sendCommand", function (send, given, ...rest) {
    const command = given as Command;
    if (seen.has(command)) return send.call(this, command, ...rest);
    seen.add(command);
    if (this.status === "wait") connectsOffline(databaseOf(this));
    return sendCommand(this, command, () => send.call(this, command, ...rest));
  });
}

export function interceptIoredis(): void {
  onRequired(/\/ioredis\/built\/(Redis|redis\/index)\.js$/, (exports) =>
    patchClient((exports as { default: Class }).default.prototype),
  );
}
