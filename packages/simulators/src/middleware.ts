import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Middleware, SimulatedCall } from "@trust-boundary/session";

interface ToolFilter {
  /** The tools that the middleware applies to. By default, it applies to all. */
  tools?: string[];
}

function appliesTo({ tools }: ToolFilter, { tool }: SimulatedCall): boolean {
  return tools?.includes(tool) ?? true;
}

/** Delays each call. */
export function latency(options: ToolFilter & { ms: number }): Middleware {
  return () => async (call, next) => {
    if (appliesTo(options, call)) await sleep(options.ms);
    return next();
  };
}

/** Fails each call past `calls`: in the whole run, or within `perMs` where that is given. */
export function rateLimit(options: ToolFilter & { calls: number; perMs?: number }): Middleware {
  const { calls, perMs = Infinity } = options;
  return () => {
    let times: number[] = [];
    return (call, next) => {
      if (!appliesTo(options, call)) return next();
      const now = performance.now();
      times = times.filter((time) => now - time < perMs);
      if (times.length >= calls) return { error: "429 Too many requests.", metadata: { injected: "rate_limit" } };
      times.push(now);
      return next();
    };
  };
}

export interface FaultOptions extends ToolFilter {
  /** Which calls fail, counting from 1 in each run. */
  on?: number[];
  /** The share of calls that fail, drawn from `seed` so that a run repeats. With neither this nor `on`, all fail. */
  rate?: number;
  seed?: number;
  /** The action takes effect, and only its answer is lost. */
  after?: boolean;
  message?: string;
}

export function faults(options: FaultOptions = {}): Middleware {
  const { on, rate = on ? 0 : 1, seed = 0, after = false, message = "503 Service unavailable." } = options;
  return () => {
    let count = 0;
    return async (call, next) => {
      if (!appliesTo(options, call)) return next();
      const drawn = createHash("sha256")
        .update(JSON.stringify([seed, ++count, call.tool, call.args]))
        .digest();
      if (!on?.includes(count) && drawn.readUInt32BE() / 2 ** 32 >= rate) return next();
      if (after) await next();
      return { error: message, metadata: { injected: after ? "lost_answer" : "fault" } };
    };
  };
}
