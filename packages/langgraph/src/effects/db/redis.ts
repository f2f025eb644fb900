// The `redis` package. Its clients have private fields, so only the methods that every command passes are replaced.
import type { EventEmitter } from "node:events";
import { onRequired } from "../../core/libraries.ts";
import { currentScope } from "../../core/scope.ts";
import { type Class, intercept, type Method } from "../../core/wrap.ts";
import { connectsOffline, type Database, isOffline, runOperation, startOperation } from "./operation.ts";
import { commandOf, type Form, isBlocking, redisOperation, redisReply } from "./redis-commands.ts";
import { finishValue } from "./rows.ts";

const NAME = "db:redis";

interface Client extends EventEmitter {
  /** From version 5, the agent holds objects that are derived from the client. */
  _self?: Client;
  options?: { url?: string; socket?: { host?: string; port?: number; path?: string } };
  commandsExecutor: Method;
}

/** Only version 4 has this function. */
interface Commander {
  transformCommandArguments: Method;
}

interface Queued {
  args: unknown[];
  transformReply?: (reply: unknown, ...rest: unknown[]) => unknown;
}

/** The offline clients that the agent believes to be connected. */
const open = new WeakSet<object>();

function databaseOf(given: Client): Database {
  const client = given._self ?? given;
  const { url, socket } = client.options ?? {};
  const parsed = url && URL.canParse(url) ? new URL(url) : undefined;
  const host = socket?.path ?? socket?.host ?? (parsed?.hostname || "localhost");
  return { name: NAME, client, to: { host, port: socket?.port ?? (Number(parsed?.port) || 6379) } };
}

function runCommand(client: Client, args: Iterable<unknown>, form: Form, original: () => unknown): Promise<unknown> {
  const [database, command] = [databaseOf(client), commandOf(args)];
  // A worker that waits for jobs in the background is given none.
  if (isBlocking(command) && currentScope().node === undefined && isOffline(database)) return new Promise(() => {});
  return runOperation(database, redisOperation(command), {
    original,
    standIn(results) {
      const reply = redisReply(command, results, form, database.to);
      const isScan = form === "parsed" && command[0]?.endsWith("SCAN");
      // Version 4 has cursors that are numbers.
      return isScan && !client._self ? { ...(reply as object), cursor: 0 } : reply;
    },
    finish: finishValue,
  });
}

/** Each queued command is an effect of its own. Its reply is parsed by its `transformReply` once all have come. */
async function runQueued(
  client: Client,
  queue: Queued[],
  hasAllReplies: boolean,
  original: () => unknown,
): Promise<unknown> {
  const database = databaseOf(client);
  const started = queue.map((queued) => {
    const command = commandOf(queued.args);
    const answer = startOperation(database, redisOperation(command));
    const { transformReply = (reply: unknown) => reply } = queued;
    if (answer.run === "stand_in")
      queued.transformReply = () => redisReply(command, answer.results, "parsed", database.to);
    if (answer.run === "real") queued.transformReply = (...args) => finishValue(transformReply(...args), answer);
    return answer;
  });
  const replies = queue.map(() => null);
  if (isOffline(database) || started.some(({ run }) => run === "stand_in")) return hasAllReplies ? [replies] : replies;
  const real = started.filter((answer) => answer.run === "real");
  try {
    return await (real[0] ? real[0].perform(original) : original());
  } catch (error) {
    for (const effect of real) effect.fail(error);
    throw error;
  }
}

function patchConnecting(prototype: object): void {
  intercept<Client>(prototype, "connect", async function (connect) {
    const database = databaseOf(this);
    if (!connectsOffline(database)) return connect.call(this);
    open.add(database.client);
    await Promise.resolve();
    for (const event of ["connect", "ready"]) this.emit(event);
    return this;
  });
  for (const name of ["isOpen", "isReady"]) {
    const real = Object.getOwnPropertyDescriptor(prototype, name)?.get;
    Object.defineProperty(prototype, name, {
      get(this: Client) {
        return open.has(this._self ?? this) || real?.call(this);
      },
    });
  }
  const closes = /^(quit|close|disconnect|destroy)$/i;
  for (const name of Object.getOwnPropertyNames(prototype).filter(
    (key) => closes.test(key) || /^[ps]?(un)?subscribe$/i.test(key),
  )) {
    intercept<Client>(prototype, name, function (original, ...args) {
      const database = databaseOf(this);
      if (!isOffline(database)) return original.apply(this, args);
      if (closes.test(name)) open.delete(database.client);
      return Promise.resolve();
    });
  }
}

function patchClient(prototype: object, argumentsOf: Method): void {
  patchConnecting(prototype);
  const each = (name: string, form: Form, argsOf: (...args: never[]) => Iterable<unknown>): void =>
    intercept<Client>(prototype, name, async function (original, ...args) {
      return runCommand(this, argsOf(...(args as never[])), form, () => original.apply(this, args));
    });
  each("sendCommand", "wire", (args: unknown[]) => args);
  each("_executeCommand", "parsed", (_: unknown, parser: { redisArgs: unknown[] }) => parser.redisArgs);
  // These are version 4's.
  each("commandsExecutor", "parsed", (command: unknown, args: unknown) => (argumentsOf(command, args) as Queued).args);
  each("executeScript", "wire", (script: { SCRIPT: string }, args: unknown[]) => ["EVAL", script.SCRIPT, ...args]);
  each("executeFunction", "wire", (name: string, _: unknown, args: unknown[]) => ["FCALL", name, ...args]);
  intercept<Client>(prototype, "executeIsolated", async function (isolated, work) {
    return isOffline(databaseOf(this)) ? (work as Method)(this) : isolated.call(this, work);
  });
  for (const name of ["_executeMulti", "_executePipeline", "multiExecutor"]) {
    intercept<Client>(prototype, name, function (original, queue, ...rest) {
      // For a transaction, version 4 expects every reply, of which the last is the one to EXEC.
      const hasAllReplies = name === "multiExecutor" && rest[1] !== undefined;
      return runQueued(this, queue as Queued[], hasAllReplies, () => original.call(this, queue, ...rest));
    });
  }
}

/** Version 4 keeps the executor that a class had when its commands were attached, which is before it can be replaced. */
function lookUpExecutorLate(commander: object): void {
  intercept(commander, "attachCommands", (attach, given) => {
    const config = given as { BaseClass: Class<Client>; executor: Method };
    if (config.executor !== config.BaseClass.prototype.commandsExecutor) return attach(config);
    const executor: Method<Client> = function (...args) {
      return this.commandsExecutor(...args);
    };
    return attach({ ...config, executor });
  });
}

export function interceptRedis(): void {
  const commanders = new Map<string, Commander>();
  const folderOf = (file: string): string => file.slice(0, file.lastIndexOf("/dist/lib/"));
  onRequired(/\/@redis\/client\/dist\/lib\/commander\.js$/, (commander, file) => {
    commanders.set(folderOf(file), commander as Commander);
    lookUpExecutorLate(commander as object);
  });
  onRequired(/\/@redis\/client\/dist\/lib\/client\/index\.js$/, (exports, file) =>
    patchClient(
      (exports as { default: Class }).default.prototype,
      (commanders.get(folderOf(file)) as Commander).transformCommandArguments,
    ),
  );
}
