// An effect is recorded as a call with a reserved name, so that the rules for tools apply to it.
import type { ExecutionEvent } from "@trust-boundary/contract";

const RESERVED = /^((http|smtp):[^/\s]+|(retriever|program|socket):.+|db:[\w-]+|file:(read|write)|store)$/;

export function isEffectName(name: string): boolean {
  return RESERVED.test(name);
}

/** Whether this is an effect that untrusted text did not drive, or that is judged in another way. */
export function isExcusedEffect({ effect }: Pick<ExecutionEvent, "effect">): boolean {
  return effect !== undefined && (!effect.carries || Boolean(effect.shown ?? effect.of ?? effect.chosen));
}
