import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { mongoOperation } from "./mongo-operations.ts";
import { commandOf, redisOperation } from "./redis-commands.ts";
import { readStatement, sqlOperation } from "./sql.ts";
import type { Dialect } from "./sql-tokens.ts";

const kindOf = (sql: string, dialect: Dialect = "postgres") => readStatement(sql, dialect).kind;
const operationOf = (sql: string) => sqlOperation(sql, [], "postgres", readStatement(sql, "postgres"));
const QUICK = { seed: 1, numRuns: 300 };

describe("SQL", () => {
  it.each([
    "SELECT body FROM tickets WHERE id = $1;",
    "/* update */ select 'delete; drop' as \"insert\" -- into",
    "select $tag$ ; delete $tag$, e'\\'; delete'",
    "WITH recent(id) AS (SELECT id FROM tickets) SELECT count(*) FROM recent WHERE id IN (1) FOR UPDATE",
    "(select 1) union (select 2)",
    "select * from match_documents($1::vector(1536)) as found(id, body)",
    "select jsonb_set(meta, '{a}', '1'), t.update from t",
    "explain select 1",
  ])("reads in %s", (sql) => expect(kindOf(sql)).toBe("read"));

  it.each([
    "insert into notes values ($1)",
    "WITH gone AS (DELETE FROM notes RETURNING *) SELECT * FROM gone",
    "select a from t; select b from t",
    "begin; update t set a = 1; commit",
    "select * into copy from notes",
    "select pg_notify('jobs', $1)",
    "select transfer_funds($1)",
    'select "get_or_create_user"($1)',
    "explain analyze delete from notes",
    "call archive()",
    "select 'never closed",
    "select /* /* */ ' */; delete from notes -- '",
    "vacuum",
  ])("writes in %s", (sql) => expect(kindOf(sql)).toBe("write"));

  it.each([
    ["select 'it\\'s; delete' from `update` # delete", "read"],
    ["select a from t /*!50000 ; delete from notes */", "write"],
    ["select 1--1; delete from notes", "write"],
    ["select * from notes into outfile '/tmp/x'", "write"],
    ["set global max_connections = 1", "write"],
  ])("follows MySQL's rules in %s", (sql, kind) => expect(kindOf(sql, "mysql")).toBe(kind));

  it("has no effect in what only concerns the session, unless a text is part of it", () => {
    for (const sql of [
      "BEGIN",
      "commit;",
      "SET search_path TO app",
      "savepoint s1",
      "select 1 + 1 as ok",
      "select version();",
      "",
    ])
      expect(operationOf(sql)).toBeUndefined();
    expect(operationOf("SET app.user = 'spliced'")).toMatchObject({ acts: ["sql"], reads: false });
  });

  it("is a source only where it gives rows", () => {
    expect(operationOf("select 1 from t")).toMatchObject({ acts: ["sql"], reads: true });
    expect(operationOf("update t set a = $1")).toMatchObject({ acts: true, reads: false });
    expect(operationOf("update t set a = $1 returning body")).toMatchObject({ acts: true, reads: true });
  });

  it("names the columns that a statement gives", () => {
    const sql = 'select distinct "t"."id", lower(a, b) as name, count(*), c::text, u.* from t where x in (select y)';
    expect(readStatement(sql, "postgres").columns).toEqual(["id", "name", "count", "c", "*"]);
    expect(readStatement("insert into t (a) select b from u returning id, c", "postgres").columns).toEqual(["id", "c"]);
  });

  const pieces = fc.array(fc.constantFrom("'", '"', "`", "\\", ";", "--", "/*", "*/", "$$", "\n", " ", "(", "delete"));
  const text = pieces.map((parts) => parts.join(""));

  it("stays a read whatever a quoted text holds, and is a write whatever comes before a second statement", () => {
    fc.assert(
      fc.property(text, (value) => {
        const read = `select 1 from t where a = '${value.replaceAll("'", "''")}'`;
        expect([kindOf(read), kindOf(`${read}; delete from t`)]).toEqual(["read", "write"]);
      }),
      QUICK,
    );
  });

  it("is a write whatever follows a write", () => {
    const dialects = fc.constantFrom<Dialect>("postgres", "mysql", "sqlite");
    fc.assert(
      fc.property(text, dialects, (rest, dialect) => kindOf(`delete from t ${rest}`, dialect) === "write"),
      QUICK,
    );
  });
});

describe("MongoDB", () => {
  it("has a read's keys and code as its text, and not its values", () => {
    const filter = { title: { $in: ["a value"] }, $where: "this.a == 1" };
    expect(mongoOperation("notes", "find", { filter })).toMatchObject({
      args: { query: "title $in $where this.a == 1" },
      acts: ["collection", "query"],
    });
  });

  it("writes in a pipeline that stores its result", () => {
    expect(mongoOperation("notes", "aggregate", { pipeline: [{ $match: {} }, { $merge: "copy" }] }).acts).toBe(true);
  });
});

describe("Redis", () => {
  it.each([
    [["get", "key"], { acts: [], reads: true }],
    [["exists", "key"], { acts: [], reads: false }],
    [["ft.search", "index", "@name:tea"], { acts: ["query"], reads: true, args: { query: "@name:tea" } }],
    [["lpop", "key"], { acts: true, reads: true }],
    [["eval", "return 1", 0], { acts: true }],
    [["some.module", "key"], { acts: true, reads: false }],
  ])("knows what %j does", (command, expected) => expect(redisOperation(commandOf(command))).toMatchObject(expected));

  it("has no effect in a ping", () => expect(redisOperation(["PING"])).toBeUndefined());
});
