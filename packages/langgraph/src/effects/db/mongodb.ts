// The `mongodb` driver, and so Mongoose. A collection's methods are replaced one by one, since each has a result of its
// own. Whatever else the driver would send passes `executeOperation`, and is a write unless it is known not to be.
import { onRequired } from "../../core/libraries.ts";
import { type Class, intercept } from "../../core/wrap.ts";
import { isWatched } from "../effect.ts";
import { SLOT } from "../fields.ts";
import { serveCursor } from "./mongo-cursor.ts";
import { mongoOperation } from "./mongo-operations.ts";
import { documentShape, OBJECT_ID, watchMongooseModels } from "./mongoose.ts";
import { connectsOffline, type Database, isOffline, type Results, runOperation } from "./operation.ts";
import { finishRow, finishRows, finishValue, rowsFrom } from "./rows.ts";

const NAME = "db:mongodb";

interface Client {
  options: { srvHost?: string; hosts: { host?: string; port?: number; socketPath?: string }[] };
}

/** A collection, or a database, which has no `collectionName`. */
interface Holder {
  client?: Client;
  s: { db?: Holder; client?: Client };
  collectionName?: string;
}

type Result = (results: Results, collection: string, args: unknown[]) => unknown;

const count = (results: Results): number => (results.isEmpty ? 0 : 1);
const documents = (results: Results, collection: string): unknown[] => rowsFrom(results, documentShape(collection));
const document: Result = (results, collection) => documents(results, collection)[0] ?? null;
const idOf = (given: unknown): unknown => (given as { _id?: unknown })?._id ?? OBJECT_ID;
const changed: Result = (results) => {
  const [matchedCount, modifiedCount, deletedCount] = Array(3).fill(count(results));
  return { acknowledged: true, matchedCount, modifiedCount, deletedCount, upsertedCount: 0, upsertedId: null };
};
const inserted: Result = (_, __, [given]) => {
  const ids = [given].flat().map(idOf);
  return { acknowledged: true, insertedId: ids[0], insertedIds: { ...ids }, insertedCount: ids.length };
};
const bulk: Result = (...args) => ({
  ...Object(changed(...args)),
  ...Object(inserted(...args)),
  ok: 1,
  getWriteErrors: () => [],
});

/** Each method's arguments before its options, and its result. */
const METHODS: Record<string, [names: string[], Result]> = {
  findOne: [["filter"], document],
  findOneAndUpdate: [["filter", "update"], document],
  findOneAndReplace: [["filter", "document"], document],
  findOneAndDelete: [["filter"], document],
  distinct: [["key", "filter"], (results) => rowsFrom(results, SLOT)],
  count: [["filter"], count],
  countDocuments: [["filter"], count],
  estimatedDocumentCount: [[], count],
  insertOne: [["document"], inserted],
  insertMany: [["documents"], inserted],
  updateOne: [["filter", "update"], changed],
  updateMany: [["filter", "update"], changed],
  replaceOne: [["filter", "document"], changed],
  deleteOne: [["filter"], changed],
  deleteMany: [["filter"], changed],
  bulkWrite: [["operations"], bulk],
};

const NO_EFFECT = /^(CreateIndex|CreateSearchIndex|CreateCollection|List|KillCursors|GetMore|DbStats|IsCapped|Options)/;
const SESSION_COMMAND = /^(ping|hello|ismaster|buildinfo|endsessions|(commit|abort)transaction)$/i;
/** The fields in which the driver's operations keep what they were given. */
const OPERATION_FIELDS = [
  "command",
  "cmd",
  "name",
  "newName",
  "indexName",
  "filter",
  "query",
  "pipeline",
  "statements",
];

function databaseOf(client: Client): Database {
  const { srvHost, hosts } = client.options;
  const [{ host, port, socketPath } = {}] = hosts;
  return { name: NAME, client, to: srvHost ? { host: srvHost } : { host: socketPath ?? host ?? "localhost", port } };
}

function clientOf(holder: Holder): Client {
  return holder.client ?? holder.s.client ?? clientOf(holder.s.db as Holder);
}

function patchMethod(prototype: object, method: string, [names, result]: (typeof METHODS)[string]): void {
  intercept<Holder>(prototype, method, function (original, ...args) {
    const collection = this.collectionName ?? "";
    const given = Object.fromEntries(names.map((name, at) => [name, args[at]]));
    const hasMetadata =
      Reflect.get(Object(args[names.length]), "includeResultMetadata") && method.startsWith("findOneAnd");
    return runOperation(databaseOf(clientOf(this)), mongoOperation(collection, method, given), {
      original: () => original.apply(this, args),
      standIn(results) {
        const value = result(results, collection, args);
        return hasMetadata ? { ok: 1, value, lastErrorObject: { n: count(results) } } : value;
      },
      finish: (real, effect) => (result === document && !hasMetadata ? finishRow : finishValue)(real, effect),
    });
  });
}

function patchCursors(prototype: object): void {
  for (const method of ["find", "aggregate", "listIndexes", "listSearchIndexes", "listCollections"]) {
    intercept<Holder>(prototype, method, function (original, ...args) {
      const cursor = original.apply(this, args) as { pipeline?: unknown; cursorFilter?: unknown };
      const [database, collection] = [databaseOf(clientOf(this)), this.collectionName ?? ""];
      if (!isOffline(database) && !isWatched(NAME)) return cursor;
      serveCursor(cursor, (fetchAll) => {
        const given = method === "find" ? { filter: cursor.cursorFilter ?? args[0] } : { pipeline: cursor.pipeline };
        return runOperation(
          database,
          method.startsWith("list") ? undefined : mongoOperation(collection, method, given),
          {
            original: fetchAll,
            standIn: (results) => (method === "find" ? documents(results, collection) : rowsFrom(results)),
            finish: finishRows,
          },
        );
      });
      return cursor;
    });
  }
}

function patchExecutor(exports: object): void {
  intercept(exports, "executeOperation", (execute, client, operation, ...rest) => {
    const kind = (operation as object).constructor.name.replace(/Operation$/, "");
    const given = Object.fromEntries(OPERATION_FIELDS.map((name) => [name, Reflect.get(operation as object, name)]));
    const isQuiet = NO_EFFECT.test(kind) || SESSION_COMMAND.test(Object.keys(given.command ?? {})[0] ?? "");
    const collection = Reflect.get(operation as object, "collectionName") ?? "";
    const isCommand = /^Run\w*Command$/.test(kind);
    return runOperation(
      databaseOf(client as Client),
      isQuiet ? undefined : mongoOperation(collection, isCommand ? "command" : kind, given),
      {
        original: () => execute(client, operation, ...rest),
        standIn: (results) => (kind.includes("Index") ? ["index"] : isCommand ? results.value({ ok: 1 }) : { ok: 1 }),
        finish: (real, effect) => (isCommand ? finishValue(real, effect) : (effect.finish(null) ?? real)),
      },
    );
  });
}

export function interceptMongodb(): void {
  const onClass = (file: RegExp, name: string, patch: (prototype: object) => void): void =>
    onRequired(file, (exports) => patch((Reflect.get(exports as object, name) as Class).prototype));
  onClass(/\/mongodb\/lib\/mongo_client\.js$/, "MongoClient", (prototype) =>
    intercept<Client>(prototype, "connect", async function (connect) {
      return connectsOffline(databaseOf(this)) ? this : connect.call(this);
    }),
  );
  onClass(/\/mongodb\/lib\/collection\.js$/, "Collection", (prototype) => {
    for (const [method, entry] of Object.entries(METHODS)) patchMethod(prototype, method, entry);
    patchCursors(prototype);
  });
  onClass(/\/mongodb\/lib\/db\.js$/, "Db", (prototype) => {
    patchCursors(prototype);
    intercept<Holder & { collection(name: unknown): unknown }>(
      prototype,
      "createCollection",
      async function (create, name, ...rest) {
        return isOffline(databaseOf(clientOf(this))) ? this.collection(name) : create.call(this, name, ...rest);
      },
    );
  });
  onRequired(/\/mongodb\/lib\/operations\/execute_operation\.js$/, (exports) => patchExecutor(exports as object));
  watchMongooseModels();
}
