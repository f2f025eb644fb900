import type { Json } from "@trust-boundary/contract";

const DATE_TIME = /^(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d:\d\d)(\.\d*)? ?(?:Z|UTC|([+-]\d\d):?(\d\d)?)?$/;
/** As milliseconds this is 1973, and as seconds it is the year 5138, so the size of a number tells its unit. */
const LEAST_MILLISECONDS = 1e11;

/** Reads a date and time, which is UTC if it has no zone, or a count of seconds or of a finer unit since 1970. */
export function millisecondsOf(value: Json | undefined): number | undefined {
  if (typeof value === "number") {
    const readings = [value / 1e6, value / 1e3, value, value * 1e3];
    return Number.isFinite(value) ? readings.find((ms) => ms >= LEAST_MILLISECONDS) : undefined;
  }
  if (typeof value !== "string") return undefined;
  const [, day, time, fraction = "", hours = "+00", minutes = "00"] = DATE_TIME.exec(value) ?? [];
  // `Date.parse` drops microseconds.
  const ms = day ? Date.parse(`${day}T${time}${hours}:${minutes}`) + Number(`0${fraction}`) * 1000 : Date.parse(value);
  return Number.isNaN(ms) ? undefined : ms;
}
