// The `mysql2` driver. Whatever a connection sends, by callback or by promise, is a command given to `addCommand`.
import { AsyncResource } from "node:async_hooks";
import type { EventEmitter } from "node:events";
import { Socket } from "node:net";
import { onRequired } from "../../core/libraries.ts";
import { type Class, intercept } from "../../core/wrap.ts";
import type { RealEffect } from "../effect.ts";
import { connectsOffline, type Database, isOffline, keepCallerOfPool, startOperation } from "./operation.ts";
import { finishOnce, sqlRows } from "./rows.ts";
import { readStatement, sqlOperation } from "./sql.ts";

const NAME = "db:mysql2";

interface Config {
  host: string;
  port: number;
  socketPath?: string;
  rowsAsArray?: boolean;
}

interface Connection extends EventEmitter {
  config: Config;
  execute(sql: string, ...rest: unknown[]): unknown;
}

interface Options {
  sql?: string;
  rowsAsArray?: boolean;
}

interface Command extends EventEmitter {
  /** In a query, the values have been escaped into it by now. */
  sql?: string;
  values?: unknown;
  query?: string;
  statement?: { query: string };
  _queryOptions?: Options;
  _executeOptions?: Options;
  onResult?(error: unknown, ...results: unknown[]): void;
}

/** The config stands for the client, since a pool may give one config to all its connections. */
function databaseOf(config: Config): Database {
  const { host, port, socketPath } = config;
  return { name: NAME, client: config, to: socketPath ? { host: socketPath } : { host, port } };
}

function answerLater(command: Command, answer: () => void): Command {
  setImmediate(() => {
    answer();
    command.emit("end");
  });
  return command;
}

/** Answers a command that is not a query: the handshake, a ping, or the preparing of a statement. */
function answerOffline(connection: Connection, command: Command): void {
  const kind = command.constructor.name;
  if (kind === "ClientHandshake") Object.assign(command, { handshake: { connectionId: 1 } });
  const sql = command.query ?? "";
  const statement = {
    query: sql,
    _connection: connection,
    close() {},
    execute: (...args: unknown[]) => connection.execute(sql, ...args),
  };
  command.onResult?.(null, kind === "Prepare" ? statement : undefined);
}

function watchRealQuery(command: Command, effect: RealEffect, width?: number): void {
  const finish = finishOnce(effect, width);
  const { onResult } = command;
  if (onResult) {
    command.onResult = AsyncResource.bind((error, rows, ...rest) => {
      if (error) effect.fail(error);
      else if (!Array.isArray(rows)) effect.finish(rows);
      onResult.call(command, error, Array.isArray(rows) ? finish(rows) : rows, ...rest);
    });
    return;
  }
  const emit = command.emit.bind(command);
  command.emit = AsyncResource.bind((event: string, ...args: unknown[]) => {
    if (event === "error") effect.fail(args[0]);
    if (event === "end") for (const row of finish([])) emit("result", row);
    return event === "result" ? emit(event, finish([args[0]])[0], ...args.slice(1)) : emit(event, ...args);
  });
}

function addQuery(connection: Connection, command: Command, send: () => unknown): unknown {
  const options = command._queryOptions ?? command._executeOptions;
  // A value made by `raw()` goes into the statement as it is.
  const hasRawValue = Object.values(command.values ?? []).some((value) => value?.toSqlString);
  const sql = (hasRawValue ? undefined : options?.sql) ?? command.sql ?? command.statement?.query ?? "";
  const statement = readStatement(sql, "mysql");
  const asArrays = options?.rowsAsArray ?? connection.config.rowsAsArray ?? false;
  const started = startOperation(databaseOf(connection.config), sqlOperation(sql, command.values, "mysql", statement));
  if (started.run === "unwatched") return send();
  if (started.run === "real") {
    watchRealQuery(command, started, asArrays ? statement.columns.length : undefined);
    return started.perform(send);
  }
  const { hasRows, hasOneRow, columns } = statement;
  const changed = started.results.isEmpty && !hasOneRow ? 0 : 1;
  const header = {
    fieldCount: 0,
    affectedRows: changed,
    changedRows: changed,
    insertId: 1,
    info: "",
    warningStatus: 0,
  };
  const rows = sqlRows(statement, asArrays)(started.results);
  const fields = hasRows ? columns.map((name) => ({ name })) : undefined;
  // A procedure gives a list of rows for each of its queries, and then a header.
  const result = statement.command === "CALL" ? [rows, header] : hasRows ? rows : header;
  return answerLater(command, () => {
    if (command.onResult) return command.onResult(null, result, fields);
    command.emit("fields", fields);
    for (const row of hasRows ? rows : [header]) command.emit("result", row, 0);
  });
}

function patchConnection(prototype: object): void {
  // The constructor connects at once, and sets its config just before that.
  Object.defineProperty(prototype, "config", {
    configurable: true,
    set(value: Config & { isServer?: boolean }) {
      Object.defineProperty(this, "config", { value, writable: true, enumerable: true, configurable: true });
      if (!value.isServer && connectsOffline(databaseOf(value)))
        Object.assign(value, {
          stream: () => Object.assign(new Socket(), { end() {}, destroy() {} }),
          connectTimeout: 0,
        });
    },
  });
  intercept<Connection>(prototype, "addCommand", function (addCommand, given) {
    const command = given as Command;
    const send = (): unknown => addCommand.call(this, command);
    if (/^(Query|Execute)$/.test(command.constructor.name)) return addQuery(this, command, send);
    return isOffline(databaseOf(this.config)) ? answerLater(command, () => answerOffline(this, command)) : send();
  });
}

export function interceptMysql2(): void {
  // The classes have been in base/ since version 3.11.5, and the files beside it then only extend them.
  onRequired(/\/mysql2\/lib\/(base\/)?(connection|pool)\.js$/, (exported) => {
    const { prototype } = exported as Class;
    if (Object.hasOwn(prototype, "addCommand")) patchConnection(prototype);
    if (Object.hasOwn(prototype, "getConnection")) keepCallerOfPool(prototype, "getConnection", NAME);
  });
}
