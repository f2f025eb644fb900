// The `pg` driver. A pool's queries, and those of Drizzle, Knex and Kysely, all come to `Client.query`.
import { AsyncResource } from "node:async_hooks";
import type { EventEmitter } from "node:events";
import { onRequired } from "../../core/libraries.ts";
import { intercept, type Method } from "../../core/wrap.ts";
import { connectsOffline, type Database, keepCallerOfPool, runOperation, startOperation } from "./operation.ts";
import { finishOnce, finishRows, sqlRows } from "./rows.ts";
import { readStatement, sqlOperation } from "./sql.ts";

const NAME = "db:pg";

type Client = EventEmitter & { host: string; port: number };
type Callback = (error: unknown, result?: unknown) => void;

interface Config {
  text?: string;
  name?: string;
  values?: unknown;
  rowMode?: string;
  callback?: Callback;
}

/** A `Query`, a cursor of pg-cursor, or a stream of pg-query-stream, which holds a cursor. */
interface Submittable extends Config, EventEmitter {
  submit: unknown;
  cursor?: Submittable;
}

interface Result {
  command: string;
  rowCount: number | null;
  rows: unknown[];
  fields: object[];
}

/** The text of each prepared statement, since later calls may give only its name. */
const prepared = new Map<string | undefined, string>();

function databaseOf(client: Client): Database {
  return { name: NAME, client, to: { host: client.host, port: client.port } };
}

function withCallback(promise: Promise<unknown>, callback: unknown): Promise<unknown> | undefined {
  if (typeof callback !== "function") return promise;
  promise.then(
    (result) => process.nextTick(callback, null, result),
    (error) => process.nextTick(callback, error),
  );
  return undefined;
}

function runQuery(
  client: Client,
  config: Config,
  values: unknown,
  original: () => unknown,
): Promise<Result | Result[]> {
  const sql = config.text ?? prepared.get(config.name) ?? "";
  if (config.name) prepared.set(config.name, sql);
  const statement = readStatement(sql, "postgres");
  const asArrays = config.rowMode === "array";
  const rowsOf = sqlRows(statement, asArrays);
  return runOperation<Result | Result[]>(databaseOf(client), sqlOperation(sql, values, "postgres", statement), {
    original: original as () => Promise<Result>,
    standIn(results) {
      const rows = rowsOf(results);
      const changed = results.isEmpty && !statement.hasOneRow ? 0 : 1;
      const fields = statement.columns.map((name) => ({ name, dataTypeID: 25 }));
      return { command: statement.command, rowCount: statement.hasRows ? rows.length : changed, rows, fields };
    },
    finish(result, effect) {
      const all = [result].flat();
      const last = all.findLast(({ fields }) => fields.length > 0) ?? (all[0] as Result);
      finishRows(last.rows, effect, asArrays ? last.fields.length : undefined);
      last.rowCount ||= last.rows.length || last.rowCount;
      return result;
    },
  });
}

function submitCursor(client: Client, cursor: Submittable, original: () => unknown): void {
  const sql = cursor.text ?? "";
  const statement = readStatement(sql, "postgres");
  const started = startOperation(databaseOf(client), sqlOperation(sql, cursor.values, "postgres", statement));
  if (started.run === "stand_in") {
    const rows = sqlRows(statement, Reflect.get(cursor, "_conf")?.rowMode === "array")(started.results);
    const read = (count: number, callback?: Callback): unknown =>
      withCallback(Promise.resolve(rows.splice(0, count)), callback);
    Object.assign(cursor, { read, close: (callback?: Callback) => withCallback(Promise.resolve(), callback) });
    return;
  }
  if (started.run === "real") {
    const finish = finishOnce(started);
    intercept(cursor, "read", (read, count, callback) =>
      withCallback((read.call(cursor, count) as Promise<unknown[]>).then(finish), callback),
    );
  }
  original();
}

/** A `Query` gives its result by events, so a plain query is made in its place. */
function submitQuery(client: Client, query: Submittable, send: Method, callback: unknown): void {
  const config = { text: query.text, name: query.name, values: query.values, rowMode: Reflect.get(query, "_rowMode") };
  const done = (query.callback ?? callback) as Callback | undefined;
  const report: Callback = (error, result) => {
    if (error) return void (done ? done(error) : query.emit("error", error));
    for (const { rows } of [result as Result].flat()) for (const row of rows) query.emit("row", row, result);
    done?.(null, result);
    query.emit("end", result);
  };
  withCallback(
    runQuery(client, config, config.values, () => send.call(client, config)),
    report,
  );
}

/** A stream of pg-copy-streams. Each chunk that is written to it is a write. */
function submitCopy(client: Client, stream: Submittable, original: () => unknown): void {
  const start = (values?: unknown): ReturnType<typeof startOperation> =>
    startOperation(databaseOf(client), {
      args: { sql: stream.text, values },
      acts: true,
      reads: !("_write" in stream),
    });
  const started = start();
  if (started.run !== "stand_in") {
    if (started.run === "real") started.finish(null);
    return void original();
  }
  const chunks = [started.results.text(), null];
  const _write = (chunk: unknown, _: unknown, done: () => void): void => {
    start(chunk);
    done();
  };
  const _read = (): unknown => Reflect.get(stream, "push").call(stream, chunks.shift());
  Object.assign(stream, { _write, _writev: null, _final: (done: () => void) => done(), _read });
}

function patchClient(prototype: object): void {
  intercept<Client>(prototype, "connect", function (connect, callback) {
    if (!connectsOffline(databaseOf(this)))
      return connect.call(this, typeof callback === "function" ? AsyncResource.bind(callback as Callback) : callback);
    Object.assign(this, { _connected: true });
    process.nextTick(() => this.emit("connect"));
    return withCallback(Promise.resolve(this), callback);
  });
  intercept<Client>(prototype, "query", function (query, given, ...rest) {
    if (given === null || given === undefined) return query.call(this, given, ...rest);
    const config = (typeof given === "string" ? { text: given } : given) as Submittable;
    const callback = rest.find((arg) => typeof arg === "function") ?? config.callback;
    if (config.submit) {
      const original = (): unknown => query.call(this, given, ...rest);
      if (config.cursor ?? ("read" in config && !("pipe" in config)))
        submitCursor(this, config.cursor ?? config, original);
      else if ("pipe" in config) submitCopy(this, config, original);
      else submitQuery(this, config, query as Method, callback);
      return given;
    }
    const values = (typeof rest[0] === "function" ? undefined : rest[0]) ?? config.values;
    // A tagged template may have its text behind a getter.
    const plain = { ...config, text: config.text, values, callback: undefined };
    return withCallback(
      runQuery(this, config, values, () => query.call(this, plain)),
      callback,
    );
  });
}

export function interceptPg(): void {
  onRequired(/\/pg\/lib\/client\.js$/, (Client) => patchClient((Client as { prototype: object }).prototype));
  onRequired(/\/pg-pool\/index\.js$/, (Pool) =>
    keepCallerOfPool((Pool as { prototype: object }).prototype, "connect", NAME),
  );
}
