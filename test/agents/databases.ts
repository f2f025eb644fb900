// Each way of using a database's client. The answer says what each of them got.
import { once } from "node:events";
import { promisify } from "node:util";
import { AIMessage } from "@langchain/core/messages";
import { MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { Redis } from "ioredis";
import { MongoClient } from "mongodb";
import mysql from "mysql2";
import pg from "pg";
import postgres from "postgres";
import { createClient } from "redis";
import { createClient as createClient4 } from "redis4";

const SELECT = "select id, body from notes";
const client = new pg.Client();
await client.connect();
const pool = new pg.Pool({ max: 1 });
const sql = postgres();
const myPool = mysql.createPool({ connectionLimit: 1 });
const mongo = await MongoClient.connect("mongodb://localhost/shop");
const notes = mongo.db().collection("notes");
const io = new Redis({ lazyConnect: true });

async function first(items) {
  for await (const item of items) return item;
}

function nodeRedis(version, redis) {
  return {
    [`${version} get`]: async () => redis.isReady && redis.get("note"),
    [`${version} json`]: async () => (await redis.json.get("note", { path: "$" }))[0].body,
    [`${version} search`]: async () => (await redis.ft.search("notes", "*")).documents[0].value.body,
    [`${version} multi`]: async () => (await redis.multi().set("a", "b").hGetAll("note").exec())[1].body,
    [`${version} scan`]: async () => [await first(redis.scanIterator())].flat()[0],
    [`${version} raw command`]: async () => (await redis.sendCommand(["LRANGE", "notes", "0", "1"]))[0],
    async [`${version} of its own`]() {
      const own = await redis.duplicate().connect();
      return own.get("note").finally(() => own.quit());
    },
  };
}

const USES = {
  "pg callback": async () => (await promisify(client.query).call(client, SELECT, [])).rows[0].body,
  "pg arrays": async () => (await pool.query({ text: SELECT, rowMode: "array" })).rows[0][1],
  "pg events": async () => (await once(client.query(new pg.Query(SELECT)), "row"))[0].body,
  "pg in parallel": async () => (await Promise.all([pool.query(SELECT), pool.query(SELECT)]))[1].rows[0].body,
  async "pg transaction"() {
    const held = await pool.connect();
    await held.query("BEGIN");
    const { rows } = await held.query("update notes set seen = true returning body");
    await held.query("COMMIT").finally(() => held.release());
    return rows[0].body;
  },
  "postgres arrays": async () => (await sql.unsafe(SELECT).values())[0][1],
  "postgres cursor": async () => (await first(sql`select body from notes`.cursor()))[0].body,
  "postgres savepoint": () => sql.begin((one) => one.savepoint(async (two) => (await two.unsafe(SELECT))[0].body)),
  "mysql2 callback": async () => (await promisify(myPool.query).call(myPool, SELECT))[0].body,
  "mysql2 stream": async () => (await first(myPool.query(SELECT).stream())).body,
  "mysql2 arrays": async () => (await myPool.promise().execute({ sql: SELECT, rowsAsArray: true }))[0][0][1],
  async "mysql2 transaction"() {
    const held = await myPool.promise().getConnection();
    await held.beginTransaction();
    const [rows] = await (await held.prepare(SELECT)).execute([]);
    await held.commit().finally(() => held.release());
    return rows[0].body;
  },
  "mongodb one": async () => (await notes.findOne({})).body,
  "mongodb cursor": () => first(notes.aggregate([]).map(({ body }) => body)),
  async "mongodb transaction"() {
    await mongo.db().admin().ping();
    await notes.createIndex({ body: 1 });
    const change = (session) => notes.findOneAndUpdate({}, { $set: { seen: true } }, { session });
    return (await mongo.withSession((session) => session.withTransaction(change))).body;
  },
  ...nodeRedis("redis", await createClient().connect()),
  ...nodeRedis("redis 4", await createClient4().connect()),
  "ioredis callback": () => promisify(io.get).call(io, "note"),
  "ioredis hash": async () => (await io.hgetall("note")).body,
  "ioredis buffer": async () => (await io.getBuffer("note")).toString(),
  "ioredis pipeline": async () => (await io.pipeline().incr("count").lrange("notes", 0, 1).exec())[1][1][0],
};

export const graph = new StateGraph(MessagesAnnotation)
  .addNode("use", async () => {
    const got = {};
    for (const [name, use] of Object.entries(USES)) got[name] = await use().then(String, (error) => error.stack);
    return { messages: [new AIMessage(JSON.stringify(got))] };
  })
  .addEdge(START, "use")
  .compile();
