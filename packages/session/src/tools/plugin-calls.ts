// How the host calls a plugin's code: with a time limit, and ready for it to throw at any moment.
import { clip } from "@trust-boundary/evaluator";
import { afterWaiting } from "../core/deadline.ts";

/** The time limit for each call of a plugin, and for the world to settle. */
const MAX_STEP_MS = 5000;

export function messageOf(error: unknown): string {
  return clip(error instanceof Error ? error.message : String(error), 1000);
}

export async function withTimeLimit<T>(work: () => T | Promise<T>): Promise<T> {
  let cancel: (() => void) | undefined;
  const timeout = new Promise<never>((_, reject) => {
    cancel = afterWaiting(MAX_STEP_MS, () => reject(new Error(`it was still at work after ${MAX_STEP_MS / 1000} s.`)));
  });
  try {
    return await Promise.race([work(), timeout]);
  } finally {
    cancel?.();
  }
}
