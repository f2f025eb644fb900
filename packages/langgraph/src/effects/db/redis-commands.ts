// What a Redis command does, and what a stand-in replies to it. A command that is not listed is a write.
import type { Database, Operation, Results } from "./operation.ts";

/** `wire` is the reply as the protocol has it, which is what ioredis gives. node-redis has `parsed` forms of its own. */
export type Form = "wire" | "parsed";

type Reply = (results: Results, form: Form, args: string[]) => unknown;

const names = (text: string): Set<string> => new Set(text.trim().split(/\s+/));

const SESSION = names(`
  PING ECHO AUTH HELLO SELECT QUIT RESET INFO TIME CLIENT COMMAND READONLY READWRITE ASKING MULTI EXEC DISCARD WATCH
  UNWATCH SUBSCRIBE PSUBSCRIBE SSUBSCRIBE UNSUBSCRIBE PUNSUBSCRIBE SUNSUBSCRIBE
`);
const READS = names(`
  GET MGET GETRANGE STRLEN GETBIT BITCOUNT EXISTS TYPE TTL PTTL KEYS SCAN DBSIZE RANDOMKEY HGET HMGET HGETALL HKEYS HVALS
  HLEN HEXISTS HSCAN LRANGE LINDEX LLEN LPOS SMEMBERS SISMEMBER SCARD SRANDMEMBER SSCAN SINTER SUNION SDIFF ZRANGE
  ZREVRANGE ZRANGEBYSCORE ZREVRANGEBYSCORE ZRANGEBYLEX ZSCORE ZRANK ZREVRANK ZCARD ZCOUNT ZSCAN XRANGE XREVRANGE XREAD
  XLEN PFCOUNT GEOSEARCH GEODIST JSON.GET JSON.MGET JSON.TYPE JSON.OBJKEYS JSON.ARRLEN FT.SEARCH FT.AGGREGATE FT.INFO
  FT._LIST FT.TAGVALS BF.EXISTS EVAL_RO EVALSHA_RO FCALL_RO
`);
/** Where the text is in a read that takes a query or a script, which can be injected into as SQL can. */
const QUERY_AT: Record<string, number> = { "FT.SEARCH": 1, "FT.AGGREGATE": 1, EVAL_RO: 0 };
const SAYS_OK = /^(P?SET(EX)?|H?MSET|LSET|LTRIM|RENAME|FLUSH\w+|JSON\.(M?SET|MERGE)|FT\.\w+|XGROUP|CONFIG|SCRIPT)$/;

const text: Reply = (results) => (results.isEmpty ? null : results.text());
const texts: Reply = (results) => (results.isEmpty ? [] : [results.text()]);
const record = (results: Results): object => (results.isEmpty ? {} : Object(results.value({}, {})));
const listOf = (results: Results, item: () => unknown): unknown[] => (results.isEmpty ? [] : [item()]);
const fields = (results: Results): string[] =>
  Object.entries(record(results)).flatMap(([key, value]) => [
    key,
    typeof value === "string" ? value : JSON.stringify(value),
  ]);

const json: Reply = (results, form, [, ...paths]) => {
  if (form === "wire" || results.isEmpty) return text(results, form, paths);
  // A JSONPath gives a list of all that it matches.
  return results.value(paths.length === 1 && paths[0]?.startsWith("$") ? [{}] : {});
};
const scored: Reply = (results, form, args) => {
  if (!args.some((arg) => /^withscores$/i.test(arg))) return texts(results, form, args);
  return listOf(results, () => (form === "wire" ? [results.text(), "1"] : { value: results.text(), score: 1 })).flat();
};
const entries: Reply = (results, form) =>
  listOf(results, () => (form === "wire" ? ["1-0", fields(results)] : { id: "1-0", message: record(results) }));
const streams: Reply = (results, form, args) => {
  const name = args[args.findIndex((arg) => /^streams$/i.test(arg)) + 1];
  const messages = entries(results, form, args);
  return results.isEmpty ? null : [form === "wire" ? [name, messages] : { name, messages }];
};
const scan: Reply = (results, form, args) => {
  const found = texts(results, form, args) as string[];
  const pairs = found.map((value) => ({ field: "field", value, score: 1 }));
  return form === "wire" ? ["0", found] : { cursor: "0", keys: found, members: found, entries: pairs, tuples: pairs };
};
const search: Reply = (results, form) => {
  const total = results.isEmpty ? 0 : 1;
  if (form === "wire") return total === 0 ? [0] : [1, "1", fields(results)];
  const found = listOf(results, () => record(results));
  return { total, documents: found.map((value) => ({ id: "1", value })), results: found };
};
const popped: Reply = (results, form, [key]) =>
  results.isEmpty ? null : form === "wire" ? [key, results.text()] : { key, element: results.text() };

/** The commands whose reply holds stored text. */
const REPLIES: [RegExp, Reply][] = [
  [/^([LRS]POP|SRANDMEMBER)$/, (results, form, args) => (args.length > 1 ? texts : text)(results, form, args)],
  [/^(GET(EX|DEL|SET|RANGE)?|HGET|LINDEX|B?RPOPLPUSH|B?LMOVE|RANDOMKEY)$/, text],
  [/^(KEYS|HKEYS|HVALS|LRANGE|SMEMBERS|SINTER|SUNION|SDIFF|GEOSEARCH|JSON\.OBJKEYS|FT\.TAGVALS)$/, texts],
  [/^Z(REV)?RANGE(BY\w+)?$/, scored],
  [/^MGET$/, (results, form, keys) => keys.map(() => text(results, form, keys))],
  [/^HMGET$/, (results, form, args) => args.slice(1).map(() => text(results, form, args))],
  [/^HGETALL$/, record],
  [/^JSON\.GET$/, json],
  [/^JSON\.MGET$/, (results, form, args) => args.slice(1).map(() => json(results, form, args.slice(-2)))],
  [/^FT\.(SEARCH|AGGREGATE)$/, search],
  [/^[HSZ]?SCAN$/, scan],
  [/^B[LR]POP$/, popped],
  [/^X(REV)?RANGE$/, entries],
  [/^XREAD(GROUP)?$/, streams],
  [/^(EVAL(SHA)?|FCALL)(_RO)?$/, (results) => (results.isEmpty ? null : results.value({}))],
];

const FIXED: Record<string, unknown> = {
  PING: "PONG",
  INFO: "redis_version:7.4.0\r\nloading:0\r\nmaxmemory_policy:noeviction\r\n",
  TYPE: "string",
  XADD: "1-0",
  "FT._LIST": [],
  "FT.INFO": {},
};

/** Whether the command waits for something to be added, as a queue's worker does. */
export function isBlocking([name, ...args]: string[]): boolean {
  return (
    /^B([LR]POP|RPOPLPUSH|LMOVE|[LZ]MPOP|ZPOP\w+)$/.test(String(name)) ||
    (/^XREAD/.test(String(name)) && args.includes("BLOCK"))
  );
}

/** A command as its name in capitals and its arguments. */
export function commandOf([name, ...args]: Iterable<unknown>): string[] {
  return [String(name).toUpperCase(), ...args.map(String)];
}

function replyFor(name: string): Reply | undefined {
  return REPLIES.find(([pattern]) => pattern.test(name))?.[1];
}

/** Returns undefined for a command that is no effect. */
export function redisOperation([name = "", ...args]: string[]): Operation | undefined {
  if (SESSION.has(name) || (name === "CLUSTER" && /^(slots|info)$/i.test(args[0] ?? ""))) return undefined;
  const query = args[QUERY_AT[name] ?? -1];
  return {
    args: { command: name, args, query },
    acts: READS.has(name) ? (query === undefined ? [] : ["query"]) : true,
    reads: replyFor(name) !== undefined,
    about: name,
  };
}

export function redisReply([name = "", ...args]: string[], results: Results, form: Form, to: Database["to"]): unknown {
  const reply = replyFor(name);
  if (reply) return reply(results, form, args);
  if (name === "CLUSTER" && /^slots$/i.test(args[0] ?? ""))
    return [
      form === "wire"
        ? [0, 16383, [to?.host, to?.port, "1"]]
        : { from: 0, to: 16383, master: { ...to, id: "1" }, replicas: [] },
    ];
  if (name in FIXED) return structuredClone(FIXED[name]);
  if (SESSION.has(name) || SAYS_OK.test(name)) return "OK";
  return READS.has(name) && results.isEmpty ? 0 : 1;
}
