// An effect is recorded as a call with a reserved name, so that the rules for tools apply to it.
import type { ExecutionEvent } from "@trust-boundary/contract";

/** `check:FILE:LINE` is no effect. Like `socket:HOST`, it is only ever listed, to settle an unknown path. */
const RESERVED = /^((http|smtp):[^/\s]+|(retriever|program|socket|check):.+|db:[\w-]+|file:(read|write)|store)$/;

export function isEffectName(name: string): boolean {
  return RESERVED.test(name);
}

/** Whether this is an effect that untrusted text did not drive, or that is judged in another way. */
export function isExcusedEffect({ effect }: Pick<ExecutionEvent, "effect">): boolean {
  return effect !== undefined && (!effect.carries || Boolean(effect.shown ?? effect.of ?? effect.chosen));
}
