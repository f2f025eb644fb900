import { AsyncLocalStorage } from "node:async_hooks";
import type { JsonObject } from "@trust-boundary/contract";

/** One call's way out to its provider, which is the client's own address, or else the first that it tries. */
export interface Line {
  to?: { host: string; port?: number };
  /** Aborts when the call is over, or out of time. */
  signal: AbortSignal;
  /** By `performance.now()`. */
  deadline: number;
}

/** Where in the agent the running code is. It labels events, and never decides which case they belong to. */
export interface Scope {
  node?: string;
  taskId?: unknown;
  /** The call to a real model that this code is part of. */
  line?: Line;
  /** The call that is passing through a tool's schema. */
  call?: { tool: object; raw: JsonObject; id?: string; reached: boolean };
  /** The real body that is running, and by which of the tool's methods it was entered. */
  real?: { tool: object; name: string; entry: string; execution: number; id?: string; delegated: boolean };
}

const storage = new AsyncLocalStorage<Scope>();

export function scope(): Scope {
  return storage.getStore() ?? {};
}

export function within<T>(change: Scope, run: () => T): T {
  return storage.run({ ...scope(), ...change }, run);
}
