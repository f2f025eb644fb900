// `better-sqlite3` and `node:sqlite`, which have nearly the same methods. A database that is only in memory is not at
// the edge of the process, and is left alone.
import { syncBuiltinESMExports } from "node:module";
import { onLibrary } from "../../core/libraries.ts";
import { type Class, intercept, type Method } from "../../core/wrap.ts";
import { needsNoServer } from "../effect.ts";
import { connectsOffline, type Database, type Handlers, startOperation } from "./operation.ts";
import { finishRow, finishRows, finishValue, sqlRows } from "./rows.ts";
import { readStatement, sqlOperation } from "./sql.ts";

const NAME = "db:sqlite";
/** The methods that set something up and return the object that they were called on. */
const DATABASE_SETTINGS = "open close function aggregate table loadExtension defaultSafeIntegers unsafeMode".split(" ");
const STATEMENT_SETTINGS = "pluck raw expand bind safeIntegers setReturnArrays setReadBigInts".split(" ");

function run(
  database: Database,
  sql: string,
  values: unknown,
  { original, standIn, finish }: Handlers<unknown>,
): unknown {
  const started = startOperation(database, sqlOperation(sql, values, "sqlite", readStatement(sql, "sqlite")));
  if (started.run === "unwatched") return original();
  if (started.run === "stand_in") return standIn(started.results);
  try {
    return finish(started.perform(original), started);
  } catch (error) {
    started.fail(error);
    throw error;
  }
}

function withMethods<T extends object>(holder: T, names: string[]): T {
  return Object.assign(holder, Object.fromEntries(names.map((name) => [name, () => holder])));
}

function watchStatement(database: Database, sql: string, prepared: object): object {
  const statement = readStatement(sql, "sqlite");
  const settings = new Map<string, unknown[]>();
  const isOn = (name: string): boolean => settings.has(name) && settings.get(name)?.[0] !== false;
  const rows: Handlers<unknown[]>["standIn"] = (results) => {
    const found = sqlRows(statement, ["pluck", "raw", "setReturnArrays"].some(isOn))(results);
    return isOn("pluck") ? found.map((row) => (row as unknown[])[0]) : found;
  };
  const methods: Record<string, Omit<Handlers<unknown>, "original">> = {
    run: { standIn: ({ isEmpty }) => ({ changes: Number(!isEmpty), lastInsertRowid: 1 }), finish: finishValue },
    get: { standIn: (results) => rows(results)[0], finish: finishRow },
    all: { standIn: rows, finish: (found, effect) => finishRows(found as unknown[], effect) },
    iterate: {
      standIn: (results) => rows(results).values(),
      finish: (found, effect) => finishRows([...(found as unknown[])], effect).values(),
    },
  };
  for (const name of STATEMENT_SETTINGS) {
    intercept(prepared, name, (set, ...args) => {
      settings.set(name, args);
      return set.apply(prepared, args);
    });
  }
  for (const [name, handlers] of Object.entries(methods)) {
    intercept(prepared, name, (original, ...values) =>
      run(database, sql, settings.get("bind") ?? values, {
        ...handlers,
        original: () => original.apply(prepared, values),
      }),
    );
  }
  return prepared;
}

/** It has the class's prototype, since query builders test for that, and no file behind it. */
function withoutFile({ prototype }: Class): object {
  const prepare = (sql: string): object => {
    const { hasRows, columns } = readStatement(sql, "sqlite");
    const prepared = { source: sql, reader: hasRows, columns: () => columns.map((name) => ({ name })) };
    return withMethods(prepared, [...STATEMENT_SETTINGS, "run", "get", "all", "iterate"]);
  };
  const transaction = (work: Method): Method =>
    Object.assign(work.bind(undefined), { deferred: work, immediate: work, exclusive: work });
  const client = withMethods({ prepare, transaction, pragma: () => [] }, [...DATABASE_SETTINGS, "exec"]);
  return Object.setPrototypeOf(Object.assign(client, { isOpen: true }), prototype);
}

function watchClass(target: Class): Class {
  const open = (args: unknown[], newTarget: Class): object => {
    const [file] = args;
    if (!file || Buffer.isBuffer(file) || file === ":memory:") return Reflect.construct(target, args, newTarget);
    const hasNoFile = needsNoServer(NAME);
    const client: object = hasNoFile ? withoutFile(newTarget) : Reflect.construct(target, args, newTarget);
    const database = { name: NAME, client };
    if (hasNoFile) connectsOffline(database);
    intercept(client, "prepare", (prepare, sql, ...rest) =>
      watchStatement(database, String(sql), prepare.call(client, sql, ...rest) as object),
    );
    intercept(client, "exec", (exec, sql) =>
      run(database, String(sql), undefined, {
        original: () => exec.call(client, sql),
        standIn: () => client,
        finish: (result, effect) => effect.finish(null) ?? result,
      }),
    );
    return client;
  };
  return new Proxy(target, {
    construct: (_, args, newTarget) => open(args, newTarget as Class),
    apply: (_, __, args) => open(args, target),
  });
}

/** Node has the module from version 22, and warns whoever loads it that it is experimental. */
function builtInSqlite(): { DatabaseSync: Class } | undefined {
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return process.getBuiltinModule("node:sqlite") as { DatabaseSync: Class } | undefined;
  } finally {
    process.emitWarning = emitWarning;
  }
}

export function interceptSqlite(): void {
  onLibrary("better-sqlite3", ({ Database }) => ({ Database: Database && watchClass(Database as Class) }));
  const sqlite = builtInSqlite();
  if (!sqlite) return;
  sqlite.DatabaseSync = watchClass(sqlite.DatabaseSync);
  syncBuiltinESMExports();
}
