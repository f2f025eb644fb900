import { AsyncLocalStorage } from "node:async_hooks";
import type { JsonObject } from "@trust-boundary/contract";

/** A call to a real model, which may connect to one address: the client's own setting, or else the first it tries. */
export interface ProviderCall {
  to?: { host: string; port?: number };
  /** This aborts when the call ends or times out. */
  signal: AbortSignal;
  /** The time limit, on the clock of `performance.now()`. */
  deadline: number;
}

/** Where in the agent the running code is. It labels events, and never decides which case they belong to. */
export interface Scope {
  node?: string;
  taskId?: unknown;
  /** The call to a real model that this code is part of. */
  providerCall?: ProviderCall;
  /** This code carries out an effect that the host has been told of, so what it does on the way is not told again. */
  inEffect?: boolean;
  /** The tool call in progress. `reached` is set once its arguments have passed the schema. */
  call?: { tool: object; raw: JsonObject; id?: string; reached: boolean };
  /** The tool whose real body is running. `entry` is the method that was called. */
  real?: {
    tool: object;
    name: string;
    entry: string;
    execution: number;
    id?: string;
    delegated: boolean;
    contained?: boolean;
  };
}

const storage = new AsyncLocalStorage<Scope>();
let syncEffects = 0;

export function currentScope(): Scope {
  const scope = storage.getStore() ?? {};
  return syncEffects > 0 ? { ...scope, inEffect: true } : scope;
}

/**
 * Marks synchronous code as part of an effect. `withScope` would do, but its first use slows every promise from then on,
 * and so the import of the agent.
 */
export function inSyncEffect<T>(run: () => T): T {
  syncEffects++;
  try {
    return run();
  } finally {
    syncEffects--;
  }
}

export function withScope<T>(change: Scope, run: () => T): T {
  return storage.run({ ...currentScope(), ...change }, run);
}
