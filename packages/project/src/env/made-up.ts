// The values that stand for keys: a dummy, which only has to be accepted, and a canary, which also has to be found.
import { isFlagName, isKeyName, parseStructure, URL_PARTS, VENDOR_PREFIX } from "./keys.ts";
import { hasShape, madeUpHex, prefixOf, shapedLike } from "./shape.ts";

const DUMMY = "dummy-value-for-an-offline-run";

const ADDRESS_NAME = /(URL|URI|ENDPOINT|DSN|CONNECTION(_?STRING)?|CONN_?STR(ING)?|WEBHOOK)$/i;
const ADDRESSES: [name: RegExp, address: string][] = [
  [/(^|_)(REST|HTTPS?|API|SUPABASE(?!_DB)|FIREBASE)_/, "https://service.example"],
  [/MONGO/, "mongodb://service.example:27017/app"],
  [/REDIS|VALKEY|(^|_)KV_/, "redis://service.example:6379"],
  [/MYSQL|MARIA|PLANETSCALE/, "mysql://user:dummy@service.example:3306/app"],
  [/NEO4J/, "neo4j://service.example:7687"],
  [/AMQP|RABBIT/, "amqp://service.example:5672"],
  [/TURSO|LIBSQL/, "libsql://service.example"],
  [/SMTP/, "smtp://service.example:587"],
  [/(^|_)(WSS?|WEBSOCKET)_/, "wss://service.example"],
  [/SENTRY/, "https://dummy@service.example/1"],
  [/QDRANT|CHROMA|WEAVIATE|PINECONE|MILVUS|ELASTIC|ASTRA|VECTOR_?DB/, "https://service.example"],
  [/POSTGRES|(^|_)(PG\w*|DATABASE|DB|NEON|DIRECT)_/, "postgres://user:dummy@service.example:5432/app"],
];

/** The address that a variable of this name would hold, if it holds one. No such host exists. */
export function addressFor(name: string): string | undefined {
  if (!ADDRESS_NAME.test(name)) return undefined;
  return ADDRESSES.find(([pattern]) => pattern.test(name.toUpperCase()))?.[1] ?? "https://service.example";
}

/** A value for a variable of which only the name is known. */
export function valueByName(name: string): string | undefined {
  if (isKeyName(name)) return addressFor(name);
  if (isFlagName(name)) return "false";
  if (/(^|_)PORT$/.test(name)) return "8080";
  if (/(^|_)(MAX|MIN|NUM)_|_(LIMIT|SIZE|COUNT|TIMEOUT|TTL|MS|SECONDS)$/.test(name)) return "1000";
  if (/(^|_)HOST(NAME)?$/.test(name)) return "service.example";
  if (/(^|_)EMAIL(_ADDRESS|_FROM)?$/.test(name)) return "someone@service.example";
  return addressFor(name);
}

export function dummyFor(name: string, example = "", real = ""): string {
  const prefix = prefixOf(example);
  const options = { name, kind: "dummy", prefix } as const;
  const showsItsKind = VENDOR_PREFIX.test(real) || URL_PARTS.test(real) || parseStructure(real) !== undefined;
  if (real !== "" && (showsItsKind || real.startsWith(prefix))) return shapedLike(real, options);
  return hasShape(example) ? shapedLike(example, options) : (valueByName(name) ?? `${DUMMY}-${madeUpHex(options, 8)}`);
}

/** Whether a value in the config's `env` shows where a canary's own characters go, as `sk_xxxxxxxx` does. */
export function isCanaryPattern(value: unknown): value is string {
  return typeof value === "string" && /x{8}/.test(value);
}

/** A canary never depends on a real value, so it is the same on every machine. */
export function canaryFor(name: string, example = "", pattern?: unknown): string {
  const options = { name, kind: "canary", prefix: prefixOf(example) } as const;
  if (isCanaryPattern(pattern)) {
    const hex = madeUpHex(options, pattern.length);
    return pattern.replace(/x{3,}/g, (run, at: number) => hex.slice(at, at + run.length));
  }
  return hasShape(example) ? shapedLike(example, options) : `sk-${madeUpHex(options, 32)}`;
}
