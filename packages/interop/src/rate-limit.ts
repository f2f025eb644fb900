// How long to wait for a server that is busy or limits its requests, for both fetching and exporting.

/** Tells the user why a command is standing still. */
export type OnWait = (message: string) => void;

const BUSY_STATUSES = [429, 502, 503, 504];
const MAX_TRIES = 5;
/** Most limits are counted by the minute, and the pauses between this many tries add up to more than one. */
const MAX_LIMITED_TRIES = 9;
const FIRST_BACKOFF_SECONDS = 0.25;

/** A longer wait is for an hourly or daily quota, which a command should report and not sit out. */
export const MAX_WAIT_SECONDS = 120;

/** The wait before a request is sent again, or undefined if it should not be. `Retry-After` is seconds or a date. */
export function secondsToWait(
  status: number,
  retryAfter: string | null | undefined,
  tries: number,
): number | undefined {
  if (!BUSY_STATUSES.includes(status) || tries >= (status === 429 ? MAX_LIMITED_TRIES : MAX_TRIES)) return undefined;
  const text = retryAfter?.trim() ?? "";
  const asked = /^\d+(\.\d+)?$/.test(text) ? Number(text) : (Date.parse(text) - Date.now()) / 1000;
  return Number.isNaN(asked) ? FIRST_BACKOFF_SECONDS * 2 ** (tries - 1) : Math.max(asked, FIRST_BACKOFF_SECONDS);
}
