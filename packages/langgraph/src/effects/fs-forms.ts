// Most functions of `fs` come in three forms: synchronous, with a callback, and with a promise.
import { AsyncResource } from "node:async_hooks";
import fs from "node:fs";
import { inSyncEffect, withScope } from "../core/scope.ts";
import { intercept, type Method } from "../core/wrap.ts";

/**
 * Given a call's arguments, returns what the call is to yield, or undefined to let it through. `results` are those
 * that a callback gets after the error.
 */
export type Substitute = (...args: unknown[]) => { results: unknown[] } | undefined;

/** Node builds some of these functions on others, which must not be reported a second time. */
function letThrough(original: Method, holder: unknown, args: unknown[]): unknown {
  const bound = args.map((arg) => (typeof arg === "function" ? AsyncResource.bind(arg as Method) : arg));
  return withScope({ inEffect: true }, () => original.apply(holder, bound));
}

export function substituteSync(name: string, substitute: Substitute): void {
  intercept(fs, `${name}Sync`, function (original, ...args) {
    const answer = substitute(...args);
    return answer ? answer.results[0] : inSyncEffect(() => original.apply(this, args));
  });
}

export function substituteCallback(name: string, substitute: Substitute): void {
  intercept(fs, name, function (original, ...args) {
    const callback = args.at(-1);
    if (typeof callback !== "function") return original.apply(this, args);
    let answer: ReturnType<Substitute>;
    try {
      answer = substitute(...args.slice(0, -1));
    } catch (error) {
      return process.nextTick(callback, error);
    }
    return answer ? process.nextTick(callback, null, ...answer.results) : letThrough(original, this, args);
  });
}

export function substituteAll(name: string, substitute: Substitute): void {
  substituteSync(name, substitute);
  substituteCallback(name, substitute);
  intercept(fs.promises, name, async function (original, ...args) {
    const answer = substitute(...args);
    // A callback of `cp` or an iterable of `writeFile` is the agent's code, but does no more than give data.
    return answer ? answer.results[0] : withScope({ inEffect: true }, () => original.apply(this, args));
  });
}

export function encodingOf(options: unknown): BufferEncoding | undefined {
  return ((typeof options === "string" ? options : Object(options).encoding) as BufferEncoding | null) ?? undefined;
}

export function toBuffer(data: unknown, options?: unknown): Buffer {
  if (Array.isArray(data)) return Buffer.concat(data.map((part) => toBuffer(part, options)));
  if (ArrayBuffer.isView(data)) return Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  return Buffer.from(String(data), encodingOf(options));
}

export function decoded(content: Buffer, options: unknown): string | Buffer {
  const encoding = encodingOf(options);
  return encoding ? content.toString(encoding) : content;
}
