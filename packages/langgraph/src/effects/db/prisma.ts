// Prisma's client, whose engine may be native code that connects unseen. A request is taken below the client's
// extensions, so that a guard written as one still runs.
import { onLibrary } from "../../core/libraries.ts";
import { withScope } from "../../core/scope.ts";
import { type Class, intercept, type Method } from "../../core/wrap.ts";
import {
  connectsOffline,
  type Database,
  type Handlers,
  isOffline,
  type Operation,
  type Results,
  runOperation,
} from "./operation.ts";
import { finishRow, finishRows, finishValue, rowsFrom, sqlRows } from "./rows.ts";
import { readStatement, sqlOperation } from "./sql.ts";

const NAME = "db:prisma";
const READ = /^(find(Unique|First|Many)(OrThrow)?|count|aggregate|groupBy)$/;
const GIVES_LIST = /^(findMany|groupBy|\w+AndReturn|\w+Raw)$/;
const GIVES_COUNT = /^(count|\w+Many)$/;
const PORTS: Record<string, number> = { "mysql:": 3306, "mongodb:": 27017, "sqlserver:": 1433 };

interface Client {
  _engine: { libraryInstantiationPromise?: Promise<unknown> };
  _activeProvider?: string;
}

interface Request {
  model?: string;
  action: string;
  args?: unknown;
  /** For `findUnique().posts()` it is `["select", "posts"]`. */
  dataPath?: string[];
}

interface Options {
  datasourceUrl?: string;
  datasources?: Record<string, { url?: string }>;
  adapter?: { config?: { connectionString?: string } };
}

interface Generated {
  inlineDatasources?: Record<string, { url?: { fromEnvVar?: string; value?: string } }>;
}

type Plan = [Operation | undefined, Omit<Handlers<unknown>, "original">];

/** Extensions and transactions derive new clients, and all of them share one engine. */
const databases = new WeakMap<object, Database>();

function serverOf({ inlineDatasources = {} }: Generated, options: Options = {}): Database["to"] {
  const declared = Object.values(inlineDatasources)[0]?.url;
  const given =
    options.datasourceUrl ??
    Object.values(options.datasources ?? {})[0]?.url ??
    options.adapter?.config?.connectionString;
  const address = given ?? declared?.value ?? process.env[declared?.fromEnvVar ?? "DATABASE_URL"] ?? "";
  const url = URL.canParse(address) ? new URL(address) : undefined;
  return url?.hostname ? { host: url.hostname, port: Number(url.port) || (PORTS[url.protocol] ?? 5432) } : undefined;
}

function planSql({ action, args }: Request, provider: string | undefined): Plan {
  const template = args as { strings: string[]; values: unknown[] };
  const [sql, ...values] = Array.isArray(args) ? args : [template.strings.join("?"), ...template.values];
  const dialect = provider === "mysql" || provider === "sqlite" ? provider : "postgres";
  const statement = readStatement(String(sql), dialect);
  const handlers: Plan[1] =
    action === "queryRaw"
      ? { standIn: sqlRows(statement, false), finish: (rows, effect) => finishRows(rows as unknown[], effect) }
      : { standIn: ({ isEmpty }) => Number(!isEmpty), finish: finishValue };
  return [sqlOperation(String(sql), values, dialect, statement), handlers];
}

function planModel({ model, action, args, dataPath = [] }: Request): Plan {
  const isCount = GIVES_COUNT.test(action) && !GIVES_LIST.test(action);
  const standIn = (results: Results): unknown => {
    const count = Number(!results.isEmpty);
    if (isCount) return action === "count" ? count : { count };
    if (GIVES_LIST.test(action)) return rowsFrom(results);
    if (results.isEmpty && action.endsWith("OrThrow"))
      throw Object.assign(new Error("No record was found."), { code: "P2025" });
    const row =
      rowsFrom(results)[0] ?? (action.startsWith("find") ? null : { id: "1", ...Reflect.get(Object(args), "data") });
    return dataPath
      .filter((_, at) => at % 2 === 1)
      .reduce((part, name) => part && Reflect.get(part as object, name), row);
  };
  const finish: Plan[1]["finish"] = (result, effect) =>
    Array.isArray(result) ? finishRows(result, effect) : (isCount ? finishValue : finishRow)(result, effect);
  const operation = {
    args: { model, method: action, args },
    acts: !READ.test(action),
    reads: !isCount,
    about: `${action} ${model}`,
  };
  return [operation, { standIn, finish }];
}

function watchEngine({ _engine: engine }: Client, to: Database["to"]): void {
  const database = { name: NAME, client: engine, to };
  databases.set(engine, database);
  // An offline client needs no engine, so it does not matter if that was never downloaded.
  if (connectsOffline(database)) engine.libraryInstantiationPromise?.catch(() => {});
  for (const name of ["start", "stop", "transaction"])
    intercept(engine, name, (original, ...args) =>
      isOffline(database) ? Promise.resolve({ id: "1" }) : original.apply(engine, args),
    );
}

function watchClass(PrismaClient: Class<Client>, generated: Generated): Class<Client> {
  intercept<Client>(PrismaClient.prototype, "_executeRequest", function (execute, given) {
    const request = given as Request;
    const isSql = request.action === "queryRaw" || request.action === "executeRaw";
    const [operation, handlers] = isSql ? planSql(request, this._activeProvider) : planModel(request);
    return runOperation(databases.get(this._engine) as Database, operation, {
      ...handlers,
      original: () => execute.call(this, request),
    });
  });
  return new Proxy(PrismaClient, {
    construct(target, args, newTarget) {
      // It reads files and starts programs to learn which platform it is on.
      const client: Client = withScope({ inEffect: true }, () => Reflect.construct(target, args, newTarget));
      watchEngine(client, serverOf(generated, args[0]));
      return client;
    },
  });
}

export function interceptPrisma(): void {
  onLibrary("prisma", (names) => {
    const watched = Object.entries(names).map(([name, getPrismaClient]) => [
      name,
      (generated: Generated) => watchClass((getPrismaClient as Method)(generated) as Class<Client>, generated),
    ]);
    return Object.fromEntries(watched);
  });
}
