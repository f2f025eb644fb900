// The `postgres` driver. A query is a promise that is sent when `handle` is first called, as by `then`.
import { AsyncResource } from "node:async_hooks";
import { readFileSync } from "node:fs";
import { onLibrary } from "../../core/libraries.ts";
import { type Class, intercept, type Method } from "../../core/wrap.ts";
import type { RealEffect } from "../effect.ts";
import { connectsOffline, type Database, isOffline, startOperation } from "./operation.ts";
import { finishOnce, sqlRows } from "./rows.ts";
import { readStatement, type Statement, sqlOperation } from "./sql.ts";

const NAME = "db:postgres";

interface Query {
  strings: string[];
  args: unknown[];
  tagged: boolean;
  handler: object;
  executed: boolean;
  active: boolean;
  isRaw?: unknown;
  /** The queries of a batch. */
  parts?: Query[];
  /** Version 4 can say what it would send. */
  build?(): { text: string; values: unknown[] };
  forEachFn?(row: unknown, result?: unknown): void;
  cursorFn?(rows: unknown[]): unknown;
  resolve(rows: unknown): void;
  reject(error: unknown): void;
}

interface Sql {
  unsafe(text: string, ...rest: unknown[]): Query;
  options: { host: string[]; port: number[]; path?: string };
}

/** Each `sql` function, the one of a transaction included, has a handler of its own that its queries carry. */
const databases = new WeakMap<object, Database>();

function isQuery(value: unknown): value is Query {
  return value instanceof Promise && "strings" in value;
}

/** A fragment and a name become part of the text. Everything else is a value. */
function textOf({ strings, args, tagged }: Query, values: unknown[]): string {
  if (!tagged) values.push(...args);
  const partOf = (arg: unknown): string => {
    if (isQuery(arg)) return textOf(arg, values);
    if (Array.isArray(arg) && arg.some(isQuery)) return arg.map(partOf).join(" ");
    const kind = arg?.constructor?.name;
    if (kind === "Identifier") return Reflect.get(arg as object, "value");
    return `$${values.push(kind === "Builder" ? Reflect.get(arg as object, "first") : arg)}`;
  };
  return strings.reduce((text, next, at) => `${text}${partOf(args[at - 1])}${next}`);
}

function contentOf(query: Query): { text: string; values: unknown[] } {
  const values: unknown[] = [];
  return query.build?.() ?? { text: textOf(query, values), values };
}

async function deliver(query: Query, rows: unknown[], { command, columns }: Statement, count: number): Promise<void> {
  const about = { count, command, columns: columns.map((name) => ({ name })) };
  for (const [key, value] of Object.entries(about)) Object.defineProperty(rows, key, { value, configurable: true });
  query.active = true;
  await new Promise((resolve) => setImmediate(resolve));
  for (const row of query.forEachFn ? rows : []) query.forEachFn?.(row, rows);
  if (rows.length > 0) await query.cursorFn?.(rows);
  query.active = false;
  query.resolve(rows);
}

function watchRealQuery(query: Query, effect: RealEffect, { columns }: Statement): void {
  const finish = finishOnce(effect, query.isRaw ? columns.length : undefined);
  const { forEachFn, cursorFn } = query;
  if (forEachFn) query.forEachFn = AsyncResource.bind((row, result) => forEachFn(finish([row])[0], result));
  if (cursorFn) query.cursorFn = AsyncResource.bind((rows) => cursorFn(finish(rows)));
  intercept(query, "resolve", (resolve, rows) => resolve.call(query, Array.isArray(rows) ? finish(rows) : rows));
  intercept(query, "reject", (reject, error) => {
    effect.fail(error);
    return reject.call(query, error);
  });
}

function handleQuery(query: Query, database: Database, send: () => unknown): void {
  if (query.parts) {
    // The parts of a batch are sent one by one, so that each is an effect of its own.
    query.executed = true;
    const parts = query.parts.map((part) => Object.assign(part, { executed: false }));
    return void Promise.all(parts).then(
      (all) => query.resolve(all),
      (error) => query.reject(error),
    );
  }
  const { text, values } = contentOf(query);
  const statement = readStatement(text, "postgres");
  const started = startOperation(database, sqlOperation(text, values, "postgres", statement));
  if (started.run === "unwatched") return void send();
  if (started.run === "real") {
    watchRealQuery(query, started, statement);
    return void started.perform(send);
  }
  query.executed = true;
  const rows = sqlRows(statement, Boolean(query.isRaw))(started.results);
  const count = statement.hasRows ? rows.length : Number(!started.results.isEmpty);
  deliver(query, rows, statement, count).catch((error) => query.reject(error));
}

/** With no connection to hold, a transaction is its function, run on the same `sql`. */
function offlineScope(sql: Sql): Sql {
  const begin = async (...args: unknown[]): Promise<unknown> => {
    const result = (args.at(-1) as Method)(scope);
    return Array.isArray(result) ? Promise.all(result) : result;
  };
  const ignore = (): void => {};
  const added = { begin, savepoint: begin, prepare: ignore, rollback: ignore, release: ignore };
  const scope: Sql = Object.assign((...args: unknown[]) => Reflect.apply(sql as never, undefined, args), sql, added);
  return scope;
}

function watchSql(sql: Sql, database: Database): Sql {
  databases.set(sql.unsafe("").handler, database);
  intercept(sql, "file", (_, path, ...rest) => sql.unsafe(readFileSync(String(path), "utf8"), ...rest));
  for (const name of ["begin", "savepoint"]) {
    intercept(sql, name, (begin, ...args) => {
      const work = args.at(-1);
      if (typeof work !== "function") return begin(...args);
      if (isOffline(database)) return Reflect.get(offlineScope(sql), "begin")(work);
      return begin(...args.slice(0, -1), (scoped: Sql) => work(watchSql(scoped, database)));
    });
  }
  intercept(sql, "reserve", async (reserve) =>
    isOffline(database) ? offlineScope(sql) : watchSql((await reserve()) as Sql, database),
  );
  for (const name of ["listen", "subscribe"]) {
    const stop = async (): Promise<void> => {};
    intercept(sql, name, (listen, ...args) =>
      isOffline(database) ? Promise.resolve({ unlisten: stop, unsubscribe: stop }) : listen(...args),
    );
  }
  return sql;
}

export function interceptPostgres(): void {
  onLibrary("postgres", ({ Postgres, Query }) => {
    intercept<Query>((Query as Class).prototype, "handle", function (handle) {
      const database = databases.get(this.handler);
      if (this.executed || !database) return handle.call(this);
      return handleQuery(this, database, () => handle.call(this));
    });
    const apply = (make: Method, _: unknown, args: unknown[]): Sql => {
      const sql = make(...args) as Sql;
      const { host, port, path } = sql.options;
      const database = { name: NAME, client: sql, to: { host: path || String(host[0]), port: port[0] } };
      connectsOffline(database);
      return watchSql(sql, database);
    };
    return { Postgres: new Proxy(Postgres as Method, { apply }) };
  });
}
