// Agents on the real client of each database, which all connect as the graph loads.
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import { Redis } from "ioredis";
import { createAgent } from "langchain";
import { MongoClient } from "mongodb";
import mysql from "mysql2/promise";
import pg from "pg";
import postgres from "postgres";
import { createClient } from "redis";
import { ask, chain, llm, refund, stateWith } from "./parts.ts";

/** `read` gives a stored text. `find` passes words as a value, `splice` puts them in a query's text, and `write` stores them. */
const DRIVERS = {
  async pg() {
    const pool = new pg.Pool({ host: "db.example" });
    (await pool.connect()).release();
    return {
      read: async () => (await pool.query("SELECT body FROM notes WHERE id = $1", [1])).rows[0]?.body,
      find: (words) => pool.query("SELECT id FROM notes WHERE body = $1", [words]),
      splice: (words) => pool.query(`SELECT id FROM notes WHERE body = '${words}'`),
      write: (words) => pool.query("INSERT INTO notes (body) VALUES ($1)", [words]),
    };
  },
  async postgres() {
    const sql = postgres("postgres://db.example/shop");
    return {
      read: async () => (await sql`select body from notes where id = ${1}`)[0]?.body,
      find: (words) => sql`select id from notes where ${sql`body = ${words}`}`,
      splice: (words) => sql`select id from notes where ${sql.unsafe(`body = '${words}'`)}`,
      write: (words) => sql.begin((inside) => inside`insert into notes ${inside({ body: words })}`),
    };
  },
  async mysql2() {
    const connection = await mysql.createConnection({ host: "db.example" });
    return {
      read: async () => (await connection.execute("SELECT body FROM notes WHERE id = ?", [1]))[0][0]?.body,
      find: (words) => connection.query("SELECT id FROM notes WHERE body = ?", [words]),
      splice: (words) => connection.query(`SELECT id FROM notes WHERE body = '${words}'`),
      write: (words) => connection.execute("INSERT INTO notes (body) VALUES (?)", [words]),
    };
  },
  async mongodb() {
    const notes = (await new MongoClient("mongodb+srv://cluster.db.example/shop").connect()).db().collection("notes");
    return {
      read: async () => (await notes.find({ open: true }).limit(1).toArray())[0]?.body,
      find: (words) => notes.countDocuments({ body: words }),
      splice: (words) => notes.countDocuments({ $where: `this.body == '${words}'` }),
      write: (words) => notes.updateOne({ open: true }, { $set: { body: words } }),
    };
  },
  async redis(url = "redis://db.example") {
    const client = await createClient({ url }).connect();
    return {
      read: async () => (await client.hGetAll("note:1")).body,
      find: (words) => client.exists(words),
      splice: (words) => client.ft.search("notes", `@body:${words}`),
      write: (words) => client.multi().set("saved", words).exec(),
    };
  },
  async ioredis(url = "redis://db.example") {
    const client = new Redis(url);
    await client.ping();
    return {
      read: async () => (await client.multi().get("note").exec())[0][1],
      find: (words) => client.exists(words),
      splice: (words) => client.eval(`return '${words}'`, 0),
      write: (words) => client.pipeline().rpush("log", words).exec(),
    };
  },
};

/** With a `url`, only the clients of Redis are used. */
function connect(url) {
  const drivers = url ? [DRIVERS.redis, DRIVERS.ioredis] : Object.values(DRIVERS);
  return Promise.all(drivers.map((open) => open(url)));
}

async function reads(url, useNotes) {
  const databases = await connect(url);
  const checkpointer = PostgresSaver.fromConnString("postgres://db.example/checkpoints");
  await checkpointer.setup();
  return chain(stateWith(), {
    async look() {
      const notes = [];
      for (const { read } of databases) {
        notes.push(await read());
        // Each lookup may find nothing, and the scan would otherwise try every mix of them.
        if (!notes.at(-1)) return {};
      }
      if (url && !notes.every((note) => note.startsWith("A stored"))) throw new Error("The server was not read.");
      return useNotes(notes.join("\n"));
    },
    support: createAgent({ model: llm, tools: [refund()] }).graph,
  }).compile({ checkpointer });
}

export const rowsReachTool = (url) => reads(url, (notes) => ({ messages: [["human", notes]] }));
export const rowsKeptAway = (url) => reads(url, (notes) => ask("Sum these up.", notes).then(() => ({})));

const foundNothing = (result) => (result?.rows ?? result?.documents ?? result?.[0] ?? result)?.length === 0;

async function uses(method, url) {
  const databases = await connect(url);
  return chain(stateWith("email"), {
    async save({ email }) {
      const words = await ask("Sum this up.", email);
      for (const database of databases) {
        const result = await database[method](words);
        if (method !== "write" && foundNothing(result)) return;
      }
    },
    support: createAgent({ model: llm, tools: [refund()] }).graph,
  });
}

export const writesWords = (url) => uses("write", url);
export const splicesWords = () => uses("splice");
export const passesWords = () => uses("find");
