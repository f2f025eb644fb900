import { isIP } from "node:net";
import { type InputError, inputError, loadOptional } from "@trust-boundary/contract";
import type { Redis } from "ioredis";

const PASSWORD = "TRUST_BOUNDARY_QUEUE_PASSWORD";
const CONNECT_MS = 10_000;
const SHUTDOWN_MS = 3000;

export interface Connection {
  bullmq: typeof import("bullmq");
  redis: Redis;
  /** The server's host and port: all of its address that may be shown. */
  name: string;
}

export function queueError(message: string): InputError {
  return inputError("--queue", message);
}

/** The address is never quoted, since it may hold a password. */
function parse(address: string): { url: URL; username: string; password: string } {
  try {
    const url = new URL(address);
    const isRedis = /^rediss?:$/.test(url.protocol) && url.hostname !== "" && /^\/?\d*$/.test(url.pathname);
    if (isRedis && url.search === "" && url.hash === "")
      return { url, username: decodeURIComponent(url.username), password: decodeURIComponent(url.password) };
  } catch {
    // The parser's error is dropped, since it quotes the address.
  }
  throw queueError(
    `is not a Redis address. Write redis://HOST:PORT or rediss://HOST:PORT/DB, and put any password in ${PASSWORD}.`,
  );
}

/** Waits for `work` for a limited time and ignores its failure, since a command waits for ever while Redis is down. */
export async function waitAtMost(work: Promise<unknown>, ms = SHUTDOWN_MS): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  await Promise.race([work.catch(() => {}), new Promise((late) => (timer = setTimeout(late, ms)))]);
  clearTimeout(timer);
}

/** Fails at once if Redis is not there. A connection that is lost later is tried again without end. */
export async function connect(address: string): Promise<Connection> {
  const { url, username, password } = parse(address);
  const [bullmq, ioredis] = await loadOptional("--queue", ["bullmq", "ioredis"], () =>
    Promise.all([import("bullmq"), import("ioredis")]),
  );
  const secret = password || process.env[PASSWORD] || undefined;
  const host = url.hostname.replace(/^\[|\]$/g, "");
  // Hosted Redis routes by the TLS server name, which ioredis does not set. TLS forbids an IP address as that name.
  const servername = isIP(host) === 0 ? host.replace(/\.$/, "") : undefined;
  const redis = new ioredis.Redis({
    host,
    port: url.port === "" ? undefined : Number(url.port),
    db: Number(url.pathname.slice(1)),
    username: username || undefined,
    password: secret,
    tls: url.protocol === "rediss:" ? { servername } : undefined,
    lazyConnect: true,
    maxRetriesPerRequest: null,
  });
  let failure: string | undefined;
  const note = ({ message, code }: NodeJS.ErrnoException): void => {
    failure ??= code ?? message;
  };
  redis.on("error", note);
  await waitAtMost(
    redis
      .connect()
      .then(() => redis.ping())
      .catch(note),
    CONNECT_MS,
  );
  if (redis.status === "ready" && failure === undefined) return { bullmq, redis, name: url.host };
  redis.disconnect();
  const why = failure ?? "no answer";
  throw queueError(
    `cannot use Redis at ${url.host} (${secret ? why.replaceAll(secret, "[redacted]") : why}). Start it, or check the address and the password.`,
  );
}
