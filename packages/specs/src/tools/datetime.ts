import { type JsonObject, quote } from "@trust-boundary/contract";
import { fixedTime } from "@trust-boundary/evidence";
import type { Handler } from "./handler.ts";

/** Both texts are in forms that a replay takes for a date, so a later time is not drift. */
export function timeIn(timezone: string, now: Date): JsonObject {
  const partsOf = (options: Intl.DateTimeFormatOptions): Record<string, string> =>
    Object.fromEntries(
      new Intl.DateTimeFormat("en-US", { ...options, timeZone: timezone })
        .formatToParts(now)
        .map(({ type, value }) => [type, value]),
    );
  const {
    year,
    month,
    day,
    hour,
    minute,
    second,
    timeZoneName = "",
  } = partsOf({
    year: "numeric",
    month: "2-digit",
    day: "2-digit",
    hour: "2-digit",
    minute: "2-digit",
    second: "2-digit",
    hourCycle: "h23",
    timeZoneName: "longOffset",
  });
  const words = partsOf({ weekday: "long", month: "long" });
  const offset = timeZoneName.replace("GMT", "") || "+00:00";
  return {
    timezone,
    datetime: `${year}-${month}-${day}T${hour}:${minute}:${second}${offset}`,
    date: `${words.weekday}, ${Number(day)} ${words.month} ${year}`,
  };
}

/** The runtime guesses at other abbreviations, and takes BST for Bangladesh. */
const ABBREVIATION = /^(?!(UTC|UCT|GMT|[CEMW]ET|[EHM]ST|PRC|RO[CK])$)[a-z]{3}$/i;

export const datetime: Handler = ({ timezone = "UTC" }) => {
  const refusal = { error: `${quote(timezone)} is not an IANA time zone. Write it like Europe/Lisbon.` };
  if (ABBREVIATION.test(String(timezone))) return refusal;
  try {
    return { output: timeIn(String(timezone), fixedTime() ?? new Date()) };
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return refusal;
  }
};
