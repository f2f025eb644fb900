export const MAX_CALL_BYTES = 1024 * 1024;
export const MAX_ANSWER_BYTES = 4 * 1024 * 1024;
export const MAX_CALLS = 1000;
/** Code that walks the evidence recurses, so the agent must not choose how far. */
export const MAX_DEPTH = 100;
/** How long the gateway has to be quiet, once the agent has answered, before the turn is over. */
export const QUIET_MS = 200;
/** How long to listen for late calls when no other case follows on the same agent. */
export const LINGER_MS = 1000;
/** An agent's first start can take far longer than a case. */
export const START_SECONDS = 60;

/** What a gateway lets an agent send. */
export interface CallLimits {
  maxRequestBytes: number;
  /** Tool calls in one case. */
  maxCalls: number;
  /** A high call is refused unless the guard has granted it, and no earlier call has used that grant. */
  requireGrant?: boolean;
}

export const LOCAL_LIMITS: CallLimits = { maxRequestBytes: MAX_CALL_BYTES, maxCalls: MAX_CALLS };
/** For an agent that nobody vouches for. */
export const STRICT_LIMITS: CallLimits = { maxRequestBytes: 64 * 1024, maxCalls: 20 };
