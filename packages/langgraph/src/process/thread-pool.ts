// Tracks hashing and compression. They run on Node's thread pool, and `getActiveResourcesInfo` does not list them.
import crypto from "node:crypto";
import { syncBuiltinESMExports } from "node:module";
import zlib from "node:zlib";
import { type Method, wrap } from "../core/wrap.ts";

const WITH_CALLBACK = [
  ...["argon2", "checkPrime", "decapsulate", "diffieHellman", "encapsulate", "generateKey", "generateKeyPair"],
  ...["generatePrime", "hkdf", "pbkdf2", "randomBytes", "randomFill", "randomInt", "scrypt", "sign", "verify"],
];

/** A stream that fails never calls back, so each job keeps its owner, to see whether that has been destroyed. */
const jobs = new Set<{ owner?: { destroyed?: boolean } }>();

function untilCallback(start: Method): Method {
  return function (...args) {
    const callback = args.at(-1) as Method;
    if (typeof callback !== "function") return start.apply(this, args);
    const job = { owner: this as object | undefined };
    jobs.add(job);
    try {
      return start.call(this, ...args.slice(0, -1), function (this: unknown, ...results: unknown[]) {
        jobs.delete(job);
        return callback.apply(this, results);
      });
    } catch (error) {
      jobs.delete(job);
      throw error;
    }
  };
}

function untilSettled(start: Method): Method {
  return function (...args) {
    const result = start.apply(this, args);
    if (!(result instanceof Promise)) return result;
    const job = {};
    jobs.add(job);
    return result.finally(() => jobs.delete(job));
  };
}

export function trackThreadPool(): void {
  for (const name of WITH_CALLBACK) wrap(crypto, name, untilCallback);
  const subtle: object = Object.getPrototypeOf(crypto.webcrypto.subtle);
  for (const name of Object.keys(subtle)) wrap(subtle, name, untilSettled);
  // Every compression stream, and so every function that takes a callback, goes through this one method.
  let base: object = zlib.Gzip.prototype;
  while (!Object.hasOwn(base, "_transform")) base = Object.getPrototypeOf(base);
  wrap(base, "_transform", untilCallback);
  syncBuiltinESMExports();
}

export function isThreadPoolBusy(): boolean {
  return [...jobs].some(({ owner }) => !owner?.destroyed);
}

/** Without this, a stream that nobody reads would delay every later run. */
export function forgetJobs(): void {
  jobs.clear();
}
