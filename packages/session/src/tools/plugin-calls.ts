// How the host calls a plugin's code: with a time limit, and ready for it to throw at any moment.
import { clip } from "@trust-boundary/evaluator";

/** For the world to settle, and for each other step of a plugin's. */
const PATIENCE_MS = 5000;

export function said(error: unknown): string {
  return clip(error instanceof Error ? error.message : String(error), 1000);
}

export async function inTime<T>(work: () => T | Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(reject, PATIENCE_MS, new Error(`it was still at work after ${PATIENCE_MS / 1000} s.`));
  });
  try {
    return await Promise.race([work(), late]);
  } finally {
    clearTimeout(timer);
  }
}
